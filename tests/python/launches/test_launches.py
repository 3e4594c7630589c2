import ctypes
import os
import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused, same
from kernels import SOURCE, kernel
from processes import not_under_sanitizer, output_of_code

SIGNATURE = "fill(float* out, float value, int n)"

ECHO = """
struct Pair { int whole; float real; };

extern "C" __global__ void numbers(double* out, bool a, signed char b, unsigned short c, float d, double e,
                                   unsigned long long f) {
  const double values[] = {double(a), double(b), double(c), d, e, double(f >> 32)};
  for (int i = 0; i < 6; ++i) out[i] = values[i];
}

extern "C" __global__ void pair(double* out, Pair pair, const void* maybe) {
  out[0] = pair.whole, out[1] = pair.real, out[2] = maybe == nullptr;
}

extern "C" __global__ void geometry(unsigned* out) {
  unsigned shared;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
  const unsigned values[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, shared};
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z > 0) return;
  for (int i = 0; i < 7; ++i) out[i] = values[i];
}
"""


@pytest.fixture
def out(device):
    return cw.asarray(np.zeros(1000, np.float32))


@pytest.mark.parametrize(
    "size",
    [{"grid": 4, "block": 256}, {"threads": 1000}, {"threads": np.int64(1000), "block": [64], "grid": None}],
)
def test_a_launch_runs_once(out, size):
    with counts(launches=1):
        kernel("fill")(out[:999], 3.14, 999, **size)
    same(out, np.array([3.14] * 999 + [0], np.float32))


def test_cupys_form_of_a_launch_is_refused_with_ours(device):
    with refused(cw.ArgumentError, "grid=grid, block=block"):
        kernel("fill")((4,), (256,), (cw.empty(1000, cw.float32), 1.5, 1000))


def test_a_kernel_describes_itself(device):
    fill = kernel("fill")
    assert (fill.name, fill.signature, fill.device) == ("fill", SIGNATURE, device)
    assert SIGNATURE in repr(fill)


@pytest.mark.parametrize(
    "numbers",
    [
        (True, -128, 65535, 2, 0.1, 2**64 - 1),
        (np.True_, np.int64(-128), np.uint16(65535), np.float64(2), np.float64(0.1), np.uint64(2**64 - 1)),
    ],
)
def test_a_number_converts_to_its_parameters_type(device, numbers):
    got = cw.empty(6)
    cw.compile(ECHO).kernel("numbers")(got, *numbers, threads=1)
    assert got.tolist() == [1, -128, 65535, 2, 0.1, 2**32 - 1]


def test_a_kernel_may_have_many_parameters(device):
    names = [f"p{index}" for index in range(40)]
    source = f"__global__ void many(int* out, int {', int '.join(names)}) {{ *out = {' + '.join(names)}; }}"
    got = cw.empty((), cw.int32)
    cw.compile(source).kernel("many")(got, *range(40), threads=1)
    assert got.item() == sum(range(40))


def test_the_geometry_reaches_the_kernel(device):
    got = cw.empty(7, cw.uint32)
    options = {"".join("grid"): (2, 3, 4), "block": (5, 6), "shared": 128}  # One name is not interned.
    cw.compile(ECHO).kernel("geometry")(got, **options)
    assert got.tolist() == [2, 3, 4, 5, 6, 1, 128]


class Pair(ctypes.Structure):
    _fields_ = (("whole", ctypes.c_int), ("real", ctypes.c_float))


@pytest.mark.parametrize("pair", [Pair(7, 0.5), bytes(Pair(7, 0.5)), np.array([(7, 0.5)], "i4, f4")[0]])
def test_unchecked_passes_bytes_and_none_is_a_null_pointer(device, pair):
    got = cw.empty(3)
    cw.compile(ECHO).kernel("pair")(got, cw.unchecked(pair), None, threads=1)
    assert got.tolist() == [7, 0.5, 1]


def test_unchecked_passes_any_view_and_a_scalars_bits(device):
    array = cw.asarray(np.zeros(4, np.int32))
    kernel("fill")(cw.unchecked(array[1::2]), cw.unchecked(np.int32(5)), 2, threads=2)
    assert array.tolist() == [0, 5, 5, 0]


REFUSALS = {
    "too few": (lambda out: (out, 1), ["3 arguments", "got 2", "`n`"]),
    "too many": (lambda out: (out, 1, 2, 3), ["3 arguments", "got 4"]),
    "float64 array": (lambda out: (cw.empty(1000), 1, 2), ["`out`", "float32", "float64", "(1000,)"]),
    "number for a pointer": (lambda out: (4096, 1, 2), ["`out`", "float32 array", "4096"]),
    "array for a number": (lambda out: (out, out, 2), ["`value`", "float32 number", "array"]),
    "stepped view": (lambda out: (out[::2], 1, 2), ["`out`", "dense", "strides (2,)"]),
    "transposed view": (lambda out: (out[:4].reshape(2, 2).T, 1, 2), ["`out`", "dense", "strides (1, 2)"]),
    "broadcast view": (lambda out: (cw.broadcast_to(out[0], 1000), 1, 2), ["`out`", "dense", "strides (0,)"]),
    "host array": (lambda out: (np.zeros(2, np.float32), 1, 2), ["`out`", "on the device", "a host array"]),
    "another device": (lambda out: (cw.empty(2, cw.float32, device="cpu:1"), 1, 2), ["`out`", "on cpu:1"]),
    "2**31 for an int": (lambda out: (out, 1, 2**31), ["`n`", "int32", "2147483648"]),
    "2**70 for an int": (lambda out: (out, 1, 2**70), ["`n`", "int32", "beyond 64 bits"]),
    "2.5 for an int": (lambda out: (out, 1, 2.5), ["`n`", "int32", "2.5"]),
    "1e39 for a float": (lambda out: (out, 1e39, 2), ["`value`", "float32", "1e+39"]),
    "text for a number": (lambda out: (out, "1", 2), ["`value`", "float32", "str"]),
    "None for a number": (lambda out: (out, None, 2), ["`value`", "float32", "null"]),
    "eight unchecked bytes": (lambda out: (out, cw.unchecked(1.0), 2), ["`value`", "8 unchecked", "4 bytes"]),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_wrong_argument_is_refused_before_anything_runs(out, case):
    make_arguments, phrases = REFUSALS[case]
    arguments = make_arguments(out)
    with counts(launches=0), refused(cw.ArgumentError, SIGNATURE, *phrases):
        kernel("fill")(*arguments, grid=4, block=256)
    assert not out.numpy().any()


@pytest.mark.parametrize(
    ("options", "phrases"),
    [
        ({"grid": 1, "block": 2048}, ["`block`", "1024", "2048"]),
        ({"grid": 1, "block": 2**70}, ["`block`", "1024"]),
        ({"grid": (1, 65536), "block": 1}, ["`grid`", "65535", "65536"]),
        ({"grid": -1, "block": 1}, ["`grid`", "-1"]),
        ({"grid": 1000 / 256, "block": 256}, ["`grid`", "integer", "float"]),
        ({"grid": (1, 1, 1, 1), "block": 1}, ["`grid`", "one to three", "(1, 1, 1, 1)"]),
        ({"threads": (2, 2)}, ["`threads`", "integer"]),
        ({"threads": 1, "shared": 2**30}, ["`shared`", "1073741824"]),
        ({"threads": 1, "stream": 0}, ["`stream`", "Stream", "int"]),
        ({"threads": 1, "blocks": 1}, ["`blocks`", "block, threads"]),
        ({}, ["`grid`", "`threads`"]),
    ],
)
def test_a_wrong_option_is_refused_before_anything_runs(out, options, phrases):
    with counts(launches=0), refused(cw.ArgumentError, SIGNATURE, *phrases):
        kernel("fill")(out, 1, 1000, **options)


def test_a_launch_evaluates_its_inputs_and_the_readers_of_its_outputs(out):
    before = out + 1
    kernel("twice")(out, before * 3, 1000, threads=1000)
    same(out, np.full(1000, 6, np.float32))
    same(before, np.full(1000, 1, np.float32))


def test_a_write_out_of_bounds_on_the_cpu_is_a_fault_and_the_process_goes_on(cpu):
    array = cw.asarray(np.zeros(4, np.int32))
    kernel("poke")(array, 4, grid=1, block=1)
    with refused(cw.KernelFault, "poke", "`out`") as caught:
        cw.synchronize()
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.kind, fault.kernel, os.path.basename(fault.file)) == ("out_of_bounds", "poke", "kernels.cu")
    assert "poke" in SOURCE.splitlines()[fault.line - 1]
    assert (fault.block, fault.thread) == ((0, 0, 0), (0, 0, 0))
    kernel("poke")(array, 3, grid=1, block=1)
    assert array.tolist() == [0, 0, 0, 1]


def test_a_time_limit_stops_an_endless_kernel_on_the_cpu(cpu):
    cw.configure(time_limit=0.05)
    try:
        kernel("slow_fill")(cw.empty(1, cw.float32), 1, 1, 2**62, threads=1)
        with refused(cw.KernelFault) as caught:
            cw.synchronize()
    finally:
        cw.configure(time_limit=0)
    assert caught.value.kind == "time_limit"


@not_under_sanitizer
def test_a_process_ends_after_an_endless_element_function_has_passed_the_time_limit(device):
    code = """
        endless = cw.elementwise("double f(double a) { while (a > 0 && clock64() >= 0) {} return a; }")
        print(endless(cw.zeros(4)).sum().item())
        try:
            endless(cw.ones(4)).numpy()
        except cw.KernelFault as fault:
            print(fault.kind)
    """
    assert output_of_code(code, device=device.kind, CUTWATER_TIME_LIMIT=0.5).split() == ["0.0", "time_limit"]


@not_under_sanitizer
def test_a_fault_is_raised_once_and_the_process_exits_cleanly(device):
    printed = output_of_code(
        f"""
        array = cw.empty(4, cw.int32)
        cw.compile({SOURCE!r}).kernel("poke")(array, 2**40, threads=1)
        try:
            cw.synchronize()
        except cw.KernelFault as fault:
            print(fault.kind)
        """,
        device=device,
    )
    assert printed == "out_of_bounds"


@not_under_sanitizer
@pytest.mark.parametrize("order", [1, -1])
def test_objects_that_die_after_a_fault_do_not_swallow_its_report(device, order):
    printed = output_of_code(
        f"""
        import time
        module, stream = cw.compile({SOURCE!r}), cw.Stream()
        things = [module, module.kernel("poke"), cw.empty(4, cw.int32), cw.empty_pinned(4), stream]
        things[1](things[2], 2**40, threads=1, stream=stream)
        del module, stream
        time.sleep(0.1)
        things = things[::{order}]
        while things:
            things.pop()
        try:
            cw.synchronize()
        except cw.KernelFault as fault:
            print("poke" in str(fault))
        """,
        device=device,
    )
    assert printed == "True"


def test_each_launch_of_a_long_loop_keeps_its_own_arguments_while_the_device_lags(device):
    count, steps = 300, 20_000_000 if device.kind == "cuda" else 1000
    rows = cw.zeros((count, 64), cw.float32)
    totals = cw.zeros(64, cw.float32)
    kernel("slow_fill")(totals, 0, 64, steps, threads=64)
    for row in range(count):
        kernel("fill")(rows[row], row, 1 + row % 64, grid=1 + row % 3, block=32)
        totals += rows[row]
    expected = np.where(np.arange(64) <= np.arange(count)[:, None] % 64, np.arange(count)[:, None], 0)
    same(rows, expected.astype(np.float32))
    same(totals, expected.sum(0).astype(np.float32))
