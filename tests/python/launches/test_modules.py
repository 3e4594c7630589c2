import gc
import runpy

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same
from processes import ROOT, output_of_code

pytestmark = pytest.mark.usefixtures("device")

PTX = runpy.run_path(ROOT / "examples" / "embedded_ptx.py")["PTX"]

GLOBALS = """
__device__ int my_constant = 314;
__constant__ float table[4] = {1, 2, 3, 4};
extern "C" __global__ void advance() { my_constant += table[3]; }
"""


def adds(module):
    out, x = cw.empty(1, cw.float32), cw.asarray([1.5], cw.float32)
    module.kernel("sum")(x, x, out, 1, threads=1)
    return out.item() == 3


def test_load_takes_text_bytes_and_paths(tmp_path):
    path = tmp_path / "sum é 1.ptx"
    path.write_text(PTX)
    images = [PTX, PTX.encode(), bytearray(PTX.encode()), memoryview(PTX.encode()), path, str(path)]
    assert all(adds(cw.load(image)) for image in images)


def test_load_refuses_what_is_no_image(tmp_path):
    with refused(cw.LoadError, "missing.ptx"):
        cw.load(tmp_path / "missing.ptx")
    for image in (b"", b"\xff\xfe junk", PTX[:200]):
        with refused(cw.LoadError):
            cw.load(image)
    with refused(TypeError, "path, bytes or PTX text"):
        cw.load(3)


def test_compile_takes_options_headers_and_templates():
    source = """
        #include "scale.h"
        namespace ns { template <class T, int N> __global__ void scale(T* x) { *x *= N * FIRST * second; } }
    """
    module = cw.compile(source, options=["-DFIRST=3"], headers={"scale.h": "constexpr int second = 5;"})
    array = cw.asarray([1], cw.float32)
    module.kernel("ns::scale<float, 4>")(array, threads=1)
    assert array.item() == 60


def test_a_compile_error_has_the_users_own_line_number():
    with refused(cw.CompileError, "mine.cu(3)", "undeclared_name"):
        cw.compile("__global__ void f(int* x) {\n  *x = 1;\n  *x = undeclared_name;\n}", name="mine.cu")


def test_a_missing_kernel_is_an_error_that_lists_the_others():
    with refused(cw.LoadError, "nothing", "sum"):
        cw.load(PTX).kernel("nothing")


def test_a_symbol_is_an_array_that_keeps_its_module():
    module = cw.compile(GLOBALS)
    constant, table = module.symbol("my_constant", cw.int32), module.symbol("table", cw.float32, shape=(2, 2))
    advance = module.kernel("advance")
    del module
    gc.collect()
    assert (constant.shape, constant.item()) == ((), 314)
    same(table, np.array([[1, 2], [3, 4]], np.float32))
    table[1, 1] = 10
    before = constant + 1
    advance(threads=1)
    assert (before.item(), constant.item()) == (315, 324)


def test_a_constant_can_be_assigned_in_every_way():
    module = cw.compile(GLOBALS)
    total, table = module.symbol("my_constant", cw.int32), module.symbol("table", cw.float32, shape=4)
    for value in np.float32([5, 6, 7, 8]), cw.arange(4) * 3, 20:
        table[...] = value
        table[::-3] += 1
        module.kernel("advance")(threads=1)
    assert total.item() == 314 + 9 + 10 + 21


def test_a_symbol_of_the_wrong_size_gives_both_sizes():
    module = cw.compile(GLOBALS)
    with refused(ValueError, "my_constant", "4", "8"):
        module.symbol("my_constant", cw.int64)
    with refused(ValueError, "negative"):
        module.symbol("table", cw.float32, shape=(-2, -2))


def test_a_closed_module_refuses_its_kernels_and_symbols():
    with cw.compile(GLOBALS) as module:
        advance, constant = module.kernel("advance"), module.symbol("my_constant", cw.int32)
        before = constant + 1
    module.close()
    assert before.item() == 315
    for use in (
        lambda: advance(threads=1),
        constant.item,
        (lambda: (constant + 1).item()),
        lambda: module.kernel("advance"),
    ):
        with refused(cw.ClosedError):
            use()


def test_a_second_process_compiles_nothing(device, tmp_path):
    code = f"""
        cw.compile({GLOBALS!r}).kernel("advance")(threads=1)
        print((cw.asarray([1.0, 2.0]) * 3).sum().item(), cw.stats().compiles)
    """
    first, second = (
        output_of_code(code, device=device, CUTWATER_CACHE_DIR=tmp_path).split() for _ in range(2)
    )
    assert first[0] == "9.0"
    assert int(first[1]) >= 2
    assert second == ["9.0", "0"]
