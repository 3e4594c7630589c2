"""The `cutwater` command."""

import io
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, same
from kernels import SOURCE
from processes import ON_WINDOWS, ROOT, needs_linux, output_of, run

PTX = runpy.run_path(ROOT / "examples" / "embedded_ptx.py")["PTX"]
MORE = """
__device__ int my_constant = 314;

extern "C" __global__ void nothing(const void* x) {}

extern "C" __global__ void reverse(float* x) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
#ifndef RACE
  __syncthreads();
#endif
  x[threadIdx.x] = tile[63 - threadIdx.x];
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUTWATER_CHECK")
    monkeypatch.delenv("CUTWATER_DEVICE", raising=False)
    # Its headers' folder is part of a source's cache key, so one copy serves all tests.
    shared = tmp_path.parent / "kernels.cu"
    shared.write_text(SOURCE + MORE)
    link = shutil.copy if ON_WINDOWS else os.symlink  # A link takes a privilege there.
    link(shared, tmp_path / "kernels.cu")
    (tmp_path / "sum.ptx").write_text(PTX)
    return tmp_path


def report(*words, **variables):
    return json.loads(output_of("-m", "cutwater", *words, "--json", **variables))


def failure(status, *words, **variables):
    result = run("-m", "cutwater", *words, "--json", **variables)
    error = json.loads(result.stdout)
    assert result.returncode == error["status"] == status, result.stderr
    assert error["error"] in result.stderr
    return error["error"]


def test_it_prints_its_help_and_its_version():
    assert "Exit status" in output_of("-m", "cutwater", "run", "--help")
    assert output_of("-m", "cutwater", "--version") == f"cutwater {cw.__version__}"


@pytest.mark.parametrize("options", [[], ["--time"]])
def test_what_a_kernel_prints_stays_out_of_the_json(device, folder, options):
    (folder / "k.cu").write_text('__global__ void k(float* o) { printf("h\\303\\251\\n"); *o = 1; }')
    result = run("-m", "cutwater", "run", "k.cu", "k", "float32:1", "--json", *options, device=str(device))
    assert json.loads(result.stdout)["outputs"][0]["values"] == [1]
    assert result.stderr.startswith("hé\n")


def test_info_says_what_was_found_and_why_not(device):
    info = report("info", "--device", device)
    assert info["default_device"] == str(device)
    assert [each["name"] for each in info["devices"]] == list(map(str, cw.devices()))
    assert (info["driver"]["problem"] is None) == (cw.devices()[0].kind == "cuda")
    assert os.path.isfile(info["nvrtc"]["path"])
    assert "CUTWATER_NVRTC" in report("info", CUTWATER_NVRTC="nowhere")["nvrtc"]["problem"]


def test_it_takes_the_nvrtc_on_pythons_path(cpu, folder):
    installed = Path(report("info")["nvrtc"]["path"])
    wheel = folder / "ещё" / "nvidia" / "cu13" / ("bin/x86_64" if ON_WINDOWS else "lib")
    wheel.mkdir(parents=True)
    shutil.copy(installed, wheel)
    path = os.pathsep.join([str(folder / "ещё"), *sys.path])
    found = report("info", CUTWATER_NVRTC="", PYTHONPATH=path)["nvrtc"]["path"]
    assert os.path.samefile(found, wheel / installed.name)


def test_run_saves_and_prints_outputs(device):
    np.save("x.npy", np.float32([[0.1, -2], [np.inf, np.nan]]))
    result = report("run", "kernels.cu", "twice", "y.npy=float32:2x2", "x.npy", 4, "--time", device=device)
    assert result["outputs"] == [
        {"argument": 1, "dtype": "float32", "shape": [2, 2], "file": "y.npy", "values": None}
    ]
    assert result["seconds"] > 0
    same(np.load("y.npy"), 2 * np.load("x.npy"))

    changed = report(
        "run", "kernels.cu", "twice", "x.npy", "y.npy", 4, "--grid=2", "--block", "2,1", device=device
    )
    assert [each["values"] for each in changed["outputs"]] == [[[0.4, -8], ["inf", "nan"]]]
    printed = output_of("-m", "cutwater", "run", "kernels.cu", "fill", "float32:3", "-1.5", 2, device=device)
    assert "    values: [-1.5, -1.5, 0]" in printed.splitlines()


def npy_files():
    base = np.arange(24).reshape(2, 3, 4)
    arrays = {dtype: base.astype(dtype) for dtype in DTYPES}
    arrays |= {"fortran": np.asfortranarray(base), "big-endian": np.asfortranarray(base.astype(">f4"))}
    arrays |= {"0-d": np.array(2.5), "empty": np.zeros((3, 0), np.int16, order="F")}
    return [pytest.param(array, (1, 0), id=name) for name, array in arrays.items()] + [
        (base, (2, 0)),
        (base, (3, 0)),
    ]


@pytest.mark.parametrize(("array", "version"), npy_files())
def test_run_reads_and_writes_what_numpy_does(array, version):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    report("run", "kernels.cu", "nothing", "out.npy=in.npy", device="cpu")
    expected = array.astype(array.dtype.name)
    same(
        np.load("out.npy").view(expected.dtype) if expected.dtype == "bfloat16" else np.load("out.npy"),
        expected,
    )


def saved(save, array):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


WHOLE = saved(np.save, np.ones(10))


@pytest.mark.parametrize(
    ("contents", "phrase"),
    [
        (b"", "not an .npy"),
        (b"1,2,3\n", "not an .npy"),
        (saved(np.savez, np.ones(10)), ".npz"),
        (WHOLE[:4], "truncated"),
        (WHOLE[:40], "truncated"),
        (WHOLE[:-1], "needs 80 bytes, and it has 79"),
        (WHOLE.replace(b"(10,)", b"(-1,)"), "shape"),
        (WHOLE.replace(b"shape", b"sharp"), "damaged"),
        (saved(np.save, np.array(["word"])), "<U4"),
        (saved(np.save, np.ones(2, "i4, f4")), "records"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_array_file_is_named_as_such(folder, contents, phrase):
    (folder / "bad.npy").write_bytes(contents)
    message = failure(3, "run", "kernels.cu", "nothing", "bad.npy", device="cpu")
    assert message.startswith("bad.npy: ")
    assert phrase in message


@pytest.mark.parametrize(
    ("suffix", "text", "call"),
    [
        ("cu", f'#include "beside.h"\n{SOURCE}', ["twice", "float32:1", "x.npy", 1]),
        ("ptx", PTX, ["sum", "x.npy", "x.npy", "float32:1", 1]),
    ],
    ids=["source", "ptx"],
)
def test_a_byte_order_mark_crlf_and_an_odd_path_change_nothing(device, folder, suffix, text, call):
    np.save("x.npy", np.float32([1.5]))
    path = folder / "mes données" / f"noyau é.{suffix}"
    path.parent.mkdir()
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    path.with_name("beside.h").write_text("#pragma once\n", newline="\r\n")
    assert report("run", path, *call, device=device)["outputs"][0]["values"] == [3]


def test_a_source_takes_the_header_beside_it_and_not_one_in_the_current_folder(folder):
    (folder / "sub").mkdir()
    (folder / "value.h").write_text("#define VALUE 1\n")
    (folder / "sub/value.h").write_text("#define VALUE 2\n")
    (folder / "sub/k.cu").write_text('#include "value.h"\n__global__ void k(int* p) { *p = VALUE; }\n')
    assert report("--device", "cpu", "run", "sub/k.cu", "k", "int32:1")["outputs"][0]["values"] == [2]


@pytest.mark.parametrize(
    ("status", "words", "phrase"),
    [
        (2, "", "command"),
        (2, "launch", '"launch"'),
        (2, "info --verbose", "--verbose"),
        (2, "run kernels.cu", "kernel's name"),
        (2, "run kernels.cu fill float32:4 1 4 --grid", "--grid needs a value"),
        (2, "run kernels.cu fill float32:4 1 4 --block 1.5", '"1.5"'),
        (2, "run kernels.cu fill float32:4 one 4", '"one"'),
        (2, "run sum.ptx sum -DX", "already compiled"),
        (2, "cache purge", "clear"),
        (3, "run missing.cu fill", "missing.cu"),
        (3, "run kernels.cu fil", "fill"),
        (3, "run kernels.cu fill missing.npy 1 1", "missing.npy"),
        (3, "run kernels.cu fill -Dvalue=1", "kernels.cu(4)"),
        (4, "run kernels.cu fill float64:4 1 4", "`out`"),
        (5, "run kernels.cu poke int32:4 4", "`out`"),
        (6, "info --device cuda:99", "cpu:0"),
        (1, "run kernels.cu fill no/such.npy=float32:4 1 4", "Cannot write no/such.npy"),
    ],
)
def test_each_kind_of_failure_has_its_exit_status(status, words, phrase):
    assert phrase in failure(status, *words.split(), device="cpu")


def test_check_finds_a_missing_barrier():
    assert report("run", "kernels.cu", "reverse", "float32:64", "--check")["device"] == "cpu:0"
    assert "race" in failure(5, "run", "kernels.cu", "reverse", "float32:64", "--check", "-DRACE")


@needs_linux("`cutwater exec`")
def test_exec_leaves_a_programs_words_and_status_to_it():
    script = 'echo "$0 $CUTWATER_CHECK ${LD_PRELOAD##*/}"; exit 7'
    result = run("-m", "cutwater", "exec", "--check", "sh", "-c", script, "--json")
    assert (result.returncode, result.stdout) == (7, "--json 1 libcudart.so.13\n")


UPDATES_OF_ODD_ROWS = """
import numpy as np
import cutwater as cw

for dtype in "uint8", "float16", "float32":
    host = np.arange(301 * 33).reshape(301, 33).astype(dtype)
    x = cw.asarray(host)
    x[:, 1:] *= 2
    host[:, 1:] *= 2
    assert np.array_equal(x.numpy(), host)
print("updated", flush=True)
cw.compile("__global__ void racing(float* x) { x[0] = threadIdx.x; }").kernel("racing")(x, threads=64)
cw.synchronize()
"""


@needs_linux("`cutwater exec`")
def test_exec_reports_a_programs_race_but_not_the_lanes_that_an_array_kernel_discards():
    command = "exec", "--check", sys.executable, "-c", UPDATES_OF_ODD_ROWS
    result = run("-m", "cutwater", *command, device="cuda")
    assert (result.returncode, result.stdout) == (5, "updated\n")
    assert "cutwater: racing" in result.stderr
    assert "races with" in result.stderr


def footprints(description):
    return {
        kernel["name"]: (kernel["registers"], kernel["shared_bytes"]) for kernel in description["kernels"]
    }


def test_inspect_describes_source_and_ptx(device):
    source = report("inspect", "kernels.cu", device=device)
    assert "fill(float* out, float value, int n)" in [kernel["signature"] for kernel in source["kernels"]]
    assert source["variables"] == [{"name": "my_constant", "bytes": 4}]
    registers, shared = footprints(source)["reverse"]
    assert (0 < registers < 256, shared) == (True, 256)
    registers, shared = footprints(report("inspect", "sum.ptx", device=device))["sum"]
    assert (registers is None, shared) == (device.kind == "cpu", 0)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
@pytest.mark.parametrize(("kind", "architecture"), [("cubin", 80), ("cubin", 90), ("fatbin", 90)])
def test_inspect_agrees_with_nvcc_and_names_a_truncated_image(folder, kind, architecture):
    (folder / "one.cu").write_text(MORE.replace("__global__ void nothing", "__device__ void nothing"))
    command = ["nvcc", f"-{kind}", f"-arch=sm_{architecture}", "--resource-usage", "one.cu", "-o", "image"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    registers, shared = footprints(report("inspect", "image", device="cpu"))["reverse"]
    assert f"Used {registers} registers" in log
    assert f" {shared} bytes smem" in log
    os.truncate("image", 300)
    assert f"image: The {kind} is" in failure(3, "inspect", "image", device="cpu")


def test_cache_counts_and_clears_only_its_own_files(folder):
    cache = {"CUTWATER_CACHE_DIR": folder / "cache"}
    assert report("cache", **cache) == {"folder": str(folder / "cache"), "entries": 0, "bytes": 0}
    report("run", "kernels.cu", "nothing", "null", device="cpu", **cache)
    sizes = [file.stat().st_size for file in (folder / "cache").iterdir()]
    (folder / "cache" / "notes.txt").write_text("mine")
    assert report("cache", **cache) == {
        "folder": str(folder / "cache"),
        "entries": len(sizes),
        "bytes": sum(sizes),
    }
    assert report("cache", "clear", **cache)["entries"] == 0 < len(sizes)
    assert os.listdir(folder / "cache") == ["notes.txt"]
