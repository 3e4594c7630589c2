import re

import pytest

import cutwater as cw

from processes import ROOT, output_of, output_of_code, run

EXAMPLES = ROOT / "examples"
PAGES = ["README.md", "docs/python.md", "docs/arrays.md"]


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


@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs_from_top_to_bottom(device, page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    assert output_of_code("\n".join(blocks), device=device) == ""
