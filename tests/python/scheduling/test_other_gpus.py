"""The library's kernels compile for each generation of GPU, with CUDA 12 and 13, and fit its limits."""

import ctypes
import re
import sysconfig
from pathlib import Path

import pytest

from processes import ROOT, output_of_code, run

WHEELS = Path(sysconfig.get_path("purelib"), "nvidia")
NVRTC = {12: WHEELS / "cuda_nvrtc/lib/libnvrtc.so.12", 13: WHEELS / "cu13/lib/libnvrtc.so.13"}


def library(cuda):
    if not NVRTC[cuda].exists():
        pytest.skip(f"the wheel of NVRTC {cuda} is not installed")
    return NVRTC[cuda]


def assemble(nvrtc, source, architecture):
    """The assembler refuses too many parameters or registers, and too much static shared memory."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None) == 0
    words = [
        f"-arch=sm_{architecture}",
        "--std=c++17",
        "-default-device",
        "--minimal",
        f"-I{ROOT / 'kernels'}",
    ]
    status = nvrtc.nvrtcCompileProgram(
        program, len(words), (ctypes.c_char_p * len(words))(*map(str.encode, words))
    )
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    assert (status, log.value.decode()) == (0, "")


@pytest.mark.parametrize(
    ("architecture", "cuda"),
    [(60, 12), (75, 12), (75, 13), (86, 12), (86, 13), (90, 12), (90, 13), (120, 13)],
)
def test_each_family_of_kernels_runs_within_a_gpus_limits_and_assembles_for_it(architecture, cuda, tmp_path):
    result = run(
        ROOT / "tests/python/support/kernel_spread.py",
        device="cpu",
        CUTWATER_CPU_ARCHITECTURE=architecture,
        CUTWATER_NVRTC=library(cuda),
        CUTWATER_CACHE_DIR=tmp_path,
        CUTWATER_LOG="source",
    )
    assert result.returncode == 0, result.stderr[-2000:]
    sources = re.split(r"^cutwater: source of .*\n", result.stderr, flags=re.MULTILINE)[1:]
    included = {name for source in sources for name in re.findall(r'#include "(.*)"', source)}
    routines = {f"routines/{path.name}" for path in (ROOT / "kernels/routines").glob("*.cuh")}
    families = {"map.cuh", "tile.cuh", "rows.cuh", "columns.cuh", "nested.cuh", "gather.cuh"}
    shared = ["blocks", "borders", "elements", "keys", "stencil_methods", "tiny_matrix"]
    without_kernels = {f"routines/{name}.cuh" for name in shared}
    assert families | routines - without_kernels <= included
    nvrtc = ctypes.CDLL(library(cuda))
    for source in sources:
        assemble(nvrtc, source, architecture)


def test_a_smaller_gpu_has_its_own_branches_and_refuses_what_would_not_fit():
    printed = output_of_code(
        """
        kernel = cw.compile("__global__ void k(int* o) { *o = __CUDA_ARCH__; }").kernel("k")
        out = cw.zeros(1, cw.int32)
        kernel(out, grid=1, block=1, shared=64 << 10)
        try:
            kernel(out, grid=1, block=1, shared=65 << 10)
        except cw.ArgumentError as error:
            print(out.item(), "65536" in str(error))""",
        device="cpu",
        CUTWATER_CPU_ARCHITECTURE=75,
    )
    assert printed == "750 True"


def test_an_unknown_gpu_is_refused_with_the_choices():
    result = run("-c", "import cutwater; cutwater.zeros(1)", CUTWATER_CPU_ARCHITECTURE=74)
    assert "CUTWATER_CPU_ARCHITECTURE) is 74. Choose from: 52, 60" in result.stderr
