"""RawKernel and RawModule. Where CuPy would pass the wrong bits, they convert or refuse."""

import io
import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

CODE = r"""
#include <cupy/carray.cuh>
#include <cupy/complex.cuh>
#include <cupy/math_constants.h>

template <class T> struct Pair { T first, second; };
__constant__ float weights[2];

extern "C" {
__global__ void scale(const float* x, float* y, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = factor * x[i];
}
__global__ void count_up(unsigned* x, size_t step) { x[threadIdx.x] += step * threadIdx.x; }
__global__ void copy_bytes(const unsigned char* x, unsigned char* y) { y[threadIdx.x] = x[threadIdx.x]; }
__global__ void turn(complex<float>* z, complex<float> by) { z[threadIdx.x] *= by; }
__global__ void weigh(const Pair<float>* pairs, Pair<float> shift, float* y) {
  const Pair<float> pair = pairs[threadIdx.x];
  y[threadIdx.x] = weights[0] * (pair.first + shift.first) + weights[1] * (pair.second + shift.second);
}
__global__ void firsts(const float** rows, float* y) { y[threadIdx.x] = rows[threadIdx.x][0]; }
__global__ void put_pi(float16* y) { *y = CUDART_PI_F; }
__global__ void reverse(int* x) {
  extern __shared__ int held[];
  held[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
}
}

template <class T> __global__ void fill(T* x, T value) { x[threadIdx.x] = value + OFFSET; }
"""
MODULE = cw.RawModule(
    code=CODE, options=("-DOFFSET=2", "-O3", "--std=c++14"), name_expressions=["fill<int>", "fill<double>"]
)
scale = MODULE.get_function("scale")


def test_nothing_compiles_before_the_first_use(device):
    with counts(compiles=0):
        broken = cw.RawKernel("__global__ void broken() { undeclared; }", "broken")
        cw.RawModule(code="nonsense").get_function("any")
        cw.ElementwiseKernel("T x", "T y", "nonsense")
        cw.ReductionKernel("T x", "T y", "nonsense", "a + b", "y = a", "0")
    with pytest.raises(cw.cuda.compiler.CompileException, match="undeclared"):
        broken((1,), (1,), ())


def test_numbers_become_their_parameters_types(device):
    host, x = numbered((6,), "float32")
    for factor, n in [
        (2, 6),
        (2.0, np.int64(6)),
        (np.float64(2), np.uint8(6)),
        (np.int32(2), np.array([6])),
        (cw.asarray(2.0), cw.asarray(6)),
    ]:
        y = cw.zeros_like(x)
        scale((np.ceil(6 / 4),), (4,), (x, y, factor, n))
        same(y, 2 * host)


def test_arguments_beyond_the_parameters_are_ignored(device):
    host, x = numbered((6,), "float32")
    scale((1,), (6,), (x, x, 2, 6, x, 7))
    same(x, 2 * host)


def test_ptx_is_loaded_from_a_path(device, tmp_path):
    source = 'extern "C" __global__ void put(int* x, int value) { *x = value; }'
    cw.compile(source).save(path := tmp_path / "put.ptx")
    x = cw.zeros(1, cw.int32)
    cw.RawModule(path=path).get_function("put")((1,), (1,), (x, np.int32(5)))
    same(x, np.int32([5]))


def test_what_would_be_read_as_other_numbers_is_refused(device):
    x, y = cw.ones(8, cw.float32), cw.zeros(8, cw.float32)
    for phrase, arguments in [
        ("float64", (cw.ones(8), y, 2, 8)),
        ("int32", (cw.ones(8, cw.int32), y, 2, 8)),
        ("`x`", (x[::2], y, 2, 4)),
        ("`x`", (np.ones(8, np.float32), y, 2, 8)),
        ("`n`", (x, y, 2, 2.5)),
        ("`n`", (x, y, 2, 2**40)),
        ("scale", (x, y, 2)),
    ]:
        with refused(cw.ArgumentError, phrase):
            scale((1,), (8,), arguments)
    same(y, np.zeros(8, np.float32))


def test_memory_is_passed_as_it_lies(device):
    host, x = numbered((2, 3), "float32")
    y = cw.zeros(6, cw.float32)
    scale((1,), (6,), (cw.asfortranarray(x), y, 1, 6))
    same(y, host.ravel("F"))
    scale((1,), (6,), (x.data.ptr, y.data, 3, 6))
    same(y, 3 * host.ravel())
    scale((1,), (6,), (cw.asarray([1j, 2, 3], cw.complex64), y, 1, 6))
    same(y, np.float32([0, 1, 2, 0, 3, 0]))
    MODULE.get_function("copy_bytes")((1,), (24,), (x, y))
    same(y, host.ravel())
    signed = cw.ones(3, cw.int32)
    MODULE.get_function("count_up")(grid=(1,), block=(3,), args=[signed, 2])
    same(signed, np.int32([1, 3, 5]))


def test_an_array_of_addresses(device):
    host, x = numbered((3, 2), "float32")
    y = cw.empty(3, cw.float32)
    MODULE.get_function("firsts")((1,), (3,), (cw.asarray([row.data.ptr for row in x]), y))
    same(y, host[:, 0])


def test_cupys_halves_take_only_halves(device):
    y = cw.zeros(1, cw.float16)
    MODULE.get_function("put_pi")((1,), (1,), (y,))
    same(y, np.float16([np.pi]))
    with refused(cw.ArgumentError, "float32"):
        MODULE.get_function("put_pi")((1,), (1,), (cw.zeros(1, cw.float32),))


def test_complex_numbers(device):
    host, z = numbered((4,), "complex64")
    MODULE.get_function("turn")((1,), (4,), (z, np.complex64(1j)))
    same(z, host * np.complex64(1j))


def test_code_that_names_thrust_gets_its_complex_numbers(device):
    code = "#include <cupy/complex.cuh>\n__global__ void mirror(complex<float>* z) { *z = thrust::conj(*z); }"
    z = cw.full(1, 1 + 2j, cw.complex64)
    cw.RawKernel(code, "mirror")((1,), (1,), (z,))
    same(z, np.complex64([1 - 2j]))


def test_records_and_constant_memory(device):
    host, pairs = numbered((3, 2), "float32")
    cw.ndarray(2, cw.float32, MODULE.get_global("weights"))[...] = cw.asarray([1, 10], cw.float32)
    y, shift = cw.empty(3, cw.float32), np.float32([1, 2])
    MODULE.get_function("weigh")((1,), (3,), (pairs, shift.view("f4,f4"), y))
    same(y, (host + shift) @ np.float32([1, 10]))


def test_shared_memory_on_a_stream(device):
    host, x = numbered((5,))
    MODULE.get_function("reverse")((1,), (5,), (x,), shared_mem=20, stream=cw.cuda.Stream())
    same(x, host[::-1])


def test_templates_options_and_pickling(device):
    for name, dtype in [("fill<int>", "int32"), ("fill<double>", "float64")]:
        x = cw.empty(3, dtype)
        pickle.loads(pickle.dumps(MODULE.get_function(name)))((1,), (3,), (x, 5))
        same(x, np.full(3, 7, dtype))


def test_a_kernel_runs_where_its_arrays_are(device):
    with cw.Device("cpu:1"):
        host, x = numbered((4,), "float32")
    scale((1,), (4,), (x, x, 2, 4))
    same(x, 2 * host)


def test_attributes_and_the_log(device):
    kernel = cw.RawKernel("__global__ void idle() { int unused; }", "idle")
    kernel.compile(log := io.StringIO())
    assert "unused" in log.getvalue()
    assert kernel.attributes["max_threads_per_block"] == kernel.max_threads_per_block == 1024


def test_a_module_needs_one_source():
    with refused(TypeError, "`code`", "`path`"):
        cw.RawModule()
    with refused(ValueError, "backend"):
        cw.RawKernel("", "name", backend="gcc")
