import io
import json
import re
import runpy
import sys
import zlib
from contextlib import redirect_stdout
from types import SimpleNamespace
from unittest.mock import Mock, patch

import numpy as np
import pytest

import cutwater as cw

from processes import ROOT, output_of, output_of_code, run

EXAMPLES = ROOT / "examples"
MANUAL = [ROOT / "README.md", EXAMPLES / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [str(page.relative_to(ROOT)) for page in MANUAL if "```python\n" in page.read_text()]


def test_embedded_ptx_adds_on_the_device_with_that_number(device):
    number = cw.devices().index(device)
    assert output_of(EXAMPLES / "embedded_ptx.py", number) == f"1.0 + 2.0 = 3.0 on {device}"


def test_embedded_ptx_lists_the_devices_for_a_number_that_does_not_exist():
    result = run(EXAMPLES / "embedded_ptx.py", 99)
    message = result.stderr.splitlines()[-1]
    assert result.returncode == 1
    assert "DeviceError" in message
    assert all(str(device) in message for device in cw.devices())


def test_add_and_square_gives_five_400s(device):
    printed = output_of(EXAMPLES / "add_and_square.py", device=device)
    assert printed == f"[400. 400. 400. 400. 400.   0.] on {device}"


def test_strided_copies_take_one_launch_each(device):
    assert output_of(EXAMPLES / "strided_copies.py", device=device).splitlines() == [
        "[ 0.  0. 17. 21. 18. 22. 19. 23.  0.  0.]",
        "[0. 0. 0. 0. 1. 2. 0. 5. 6.]",
        f"2 launches on {device}",
    ]


def test_the_tuned_product_is_right_and_is_remembered(device, tmp_path):
    first, second = (
        output_of(EXAMPLES / "tuned_product.py", 40, device=device, CUTWATER_CACHE_DIR=tmp_path)
        for _ in range(2)
    )
    assert "{'tile': 64, 'rows': 1} cannot run" in first
    assert first.endswith("Agrees with NumPy: True")
    assert "Found:" in first
    assert second == first.replace("Found:", "Remembered:")


def test_the_histogram_counts_every_pixel(device):
    assert output_of(EXAMPLES / "histogram.py", device=device).startswith("120000 pixels, most often 12")


def test_the_heat_equation_gives_numpys_picture(device, tmp_path):
    plate = np.zeros((96, 128), np.float32)
    plate[0] = 1
    for _ in range(100):
        plate[56:72, 24:40] = 1
        plate[1:-1, 1:-1] = (plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]) / 4
    printed = output_of(EXAMPLES / "heat_equation.py", tmp_path / "heat.png", 2, device=device)
    assert printed == f"Mean temperature after 100 steps: {plate.mean():.4f}"
    rows = zlib.decompressobj().decompress((tmp_path / "heat.png").read_bytes().partition(b"IDAT")[2])
    red = np.frombuffer(rows, np.uint8).reshape(96, -1)[:, 1::3]
    assert np.array_equal(red, (255 * np.clip(3 * plate, 0, 1)).astype(np.uint8))


def output_on_numpy(example, *arguments):
    """What a CuPy program prints when NumPy stands in for CuPy."""
    stand_in = {
        **{name: getattr(np, name) for name in dir(np)},
        "asnumpy": np.asarray,
        "cuda": Mock(get_elapsed_time=lambda start, end: 0),
    }
    with (
        patch.dict(sys.modules, cutwater=SimpleNamespace(**stand_in)),
        patch("sys.argv", [example, *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as printed,
    ):
        runpy.run_path(str(EXAMPLES / example))
    return printed.getvalue().strip()


def test_k_means_finds_numpys_clusters(device):
    assert output_of(EXAMPLES / "k_means.py", 600, device=device) == output_on_numpy("k_means.py", 600)


def test_reaction_and_diffusion_reach_numpys_state(device):
    state, timing = output_of(EXAMPLES / "reaction_diffusion.py", 24, 30, device=device).splitlines()
    assert state == output_on_numpy("reaction_diffusion.py", 24, 30).splitlines()[0]
    assert timing.startswith("30 steps took")


def test_the_pipeline_is_right_and_has_a_track_for_each_stage(device, tmp_path):
    printed = output_of(EXAMPLES / "pipeline.py", tmp_path / "timeline.json", device=device)
    assert printed.startswith("Agrees with NumPy: True")
    events = json.loads((tmp_path / "timeline.json").read_text())["traceEvents"]
    tracks = {(event["tid"], event["name"].split()[0]) for event in events if event["ph"] == "X"}
    assert tracks == {(1, "upload"), (2, "cutwater_map"), (3, "download")}


def test_two_dask_workers_reduce_an_array_larger_than_their_memory(device):
    pytest.importorskip("distributed")
    result = run(EXAMPLES / "dask_reduction.py", device=device, CUTWATER_CHECK=0)
    count = 300_000_000
    assert result.stdout.splitlines() == [
        "2.4 GB on 2 workers of 1.0 GB each",
        f"The sum is {count * (count - 1) // 2}, on {device}",
    ], result.stderr


def test_the_image_benchmark_agrees_with_scipy(device):
    printed = output_of(ROOT / "bench" / "images.py", "cutwater", "numpy", "--shrink", 512, device=device)
    assert "csr_product" in printed
    assert "(geometric mean of 10," in printed


def test_the_array_benchmark_accepts_a_result_with_no_axes(device):
    arguments = ("cutwater", "numpy", "--shrink", 4096, "--only", "sum_all")
    printed = output_of(ROOT / "bench" / "arrays.py", *arguments, device=device)
    assert re.search(r"cutwater is \d+\.\d+x as fast as numpy", printed)


@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs_from_top_to_bottom(device, page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    if any("import dask" in block for block in blocks):
        pytest.importorskip("dask")
    assert output_of_code("\n".join(blocks), device=device) == ""


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_in_the_manual_leads_to_a_file_and_a_heading():
    for page in MANUAL:
        for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name} links to {path}#{anchor}"
