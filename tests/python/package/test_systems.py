"""What differs between systems: paths that are not ASCII, the size of a `long`, and how a process ends."""

import ctypes
import json

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same
from processes import ON_WINDOWS, output_of, output_of_code, run

SOURCE = """#include "value.h"
#include <scale.h>
__global__ void fill(int* out, int at) { out[at] = value() * SCALE; }
"""


@pytest.fixture
def folder(tmp_path):
    """No code page has all its letters."""
    folder = tmp_path / "données 波"
    (folder / "ещё").mkdir(parents=True)
    (folder / "ядро.cu").write_text(SOURCE, "utf-8")
    (folder / "value.h").write_text(
        '#include "seven.h"\n__device__ int value() { return seven(); }', "utf-8-sig"
    )
    (folder / "seven.h").write_text("__device__ int seven() { int sépt = 7; return sépt; }", "utf-8")
    (folder / "ещё" / "scale.h").write_text("#define SCALE 6")
    return folder


def test_a_source_and_its_headers_may_lie_under_any_name(cpu, folder):
    fill = cw.compile(folder / "ядро.cu", include_folders=[folder / "ещё"]).kernel("fill")
    out = cw.zeros(1, cw.int32)
    fill(out, 0, threads=1)
    assert out.item() == 42
    fill(out, 1, threads=1)
    with refused(cw.KernelFault, "ядро.cu:3"):
        cw.synchronize()
    with refused(cw.CompileError, "ядро.cu(2)", "scale.h"):
        cw.compile(folder / "ядро.cu")


def test_arrays_and_the_cache_may_lie_under_any_name(cpu, folder):
    cw.save(folder / "波.npy", cw.arange(3))
    same(np.load(folder / "波.npy"), np.arange(3))
    code = f"print(cw.load({str(folder / '波.npy')!a}).sum().item(), cw.stats().compiles > 0)"
    printed = [output_of_code(code, device="cpu", CUTWATER_CACHE_DIR=folder / "кэш") for _ in range(2)]
    assert printed == ["3 True", "3 False"]
    assert list((folder / "кэш").iterdir())


def test_the_command_takes_any_name(cpu, folder):
    words = ["run", folder / "ядро.cu", f"-I{folder / 'ещё'}", "fill", f"{folder / '波.npy'}=int32:1", 0]
    json.loads(output_of("-m", "cutwater", *words, "--json", device="cpu"))
    same(np.load(folder / "波.npy"), np.int32([42]))


def test_a_kernels_long_is_the_hosts(device, capfd):
    source = r"""
    __global__ void look(long* out, long value, unsigned long long wide) {
      out[0] = sizeof(long), out[1] = value, out[2] = __builtin_clzl(1), out[3] = __builtin_popcountl(-1L);
      out[4] = sizeof(ssize_t) + sizeof(u_int64_t);
      printf("%ld %ld %llu\n", value, value + 1, wide);
    }"""
    out, size = cw.zeros(5, np.dtype("long")), ctypes.sizeof(ctypes.c_long)
    cw.compile(source).kernel("look")(out, -5, 2**40, threads=1)
    assert out.tolist() == [size, -5, 8 * size - 1, 8 * size, 16]
    assert capfd.readouterr().out == f"-5 -4 {2**40}\n"


@pytest.mark.skipif(not ON_WINDOWS, reason="only Windows ends the other threads before it runs destructors")
def test_a_process_that_is_ended_at_once_waits_for_no_thread():
    code = """if True:
        import ctypes, cutwater as cw
        flag = cw.zeros(1, cw.int32)
        module = cw.compile("__global__ void spin(volatile int* flag) { while (!*flag) {} }")
        module.kernel("spin")(flag, threads=1)
        ctypes.WinDLL("kernel32").ExitProcess(7)"""
    result = run("-c", code, device="cpu")
    assert (result.returncode, result.stderr) == (7, "")


@pytest.mark.skipif(not ON_WINDOWS, reason="Linux has it")
def test_exec_says_that_it_needs_linux():
    result = run("-m", "cutwater", "exec", "program")
    assert (result.returncode, "WSL" in result.stderr) == (2, True)
