"""ElementwiseKernel and ReductionKernel, whether they fuse or are launches of their own."""

import pickle

import numpy as np
import pytest
from scipy import ndimage

import cutwater as cw

from expect import counts, numbered, refused, same

distance = cw.ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x - y)", "distance")
backwards = cw.ElementwiseKernel("raw T x", "T y", "y = x[_ind.size() - 1 - i]", "backwards")
norm = cw.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
greatest = cw.ReductionKernel("T x", "T y", "x", "max(a, b)", "y = a", "-1000", "greatest")


def test_a_pure_kernel_broadcasts_and_fuses(device):
    host, x = numbered((2, 3), "float32")
    with counts(launches=1):
        same(distance(x + 1, x[0]) * 2, (host + 1 - host[0]) ** 2 * 2)
    same(pickle.loads(pickle.dumps(distance))(x, 2), (host - 2) ** 2)


def test_given_outputs_are_read_and_written(device):
    host, x = numbered((4,))
    kernel = cw.ElementwiseKernel(
        "int32 x",
        "int32 total, int32 large",
        "total += twice(x); if (x > 2) large = total;",
        preamble="__device__ int twice(int x) { return 2 * x; }",
    )
    total, large = cw.ones(8, cw.int32), cw.full(4, -1, cw.int32)
    assert kernel(x, total[::2], large)[1] is large
    same(total, np.int32([3, 1, 5, 1, 7, 1, 9, 1]))
    same(large, np.where(host > 2, 2 * host + 1, -1))


def test_a_result_of_numbers_alone_can_be_written(device):
    result = distance(3.0, 1.0, size=3)
    result[0] = 0
    same(result, [0.0, 4.0, 4.0])


def test_raw_arrays_are_indexed_in_row_major_order(device):
    host, x = numbered((2, 3))
    same(backwards(x, cw.empty(6, cw.int32)), host.ravel()[::-1])
    same(backwards(x.T, cw.empty((2, 3), cw.int32)), host.T.ravel()[::-1].reshape(2, 3))
    assert backwards(x, size=0).shape == (0,)


def test_a_raw_array_knows_its_shape(device):
    host, x = numbered((3, 3))
    code = "const ptrdiff_t at[] = {i, x.shape()[1] - 1 - i}; y = x[at] + x.size()"
    same(cw.ElementwiseKernel("raw T x", "T y", code)(x, size=3), np.fliplr(host).diagonal() + 9)


def test_atomics_count(device):
    labels = np.arange(40) % 3
    code = "atomicAdd(&counts[label], 1); atomicMax(&most[label], float(i))"
    kernel = cw.ElementwiseKernel("int64 label", "raw int64 counts, raw float32 most", code)
    found, most = kernel(cw.asarray(labels), cw.zeros(3, int), cw.zeros(3, cw.float32))
    same(found, np.bincount(labels))
    same(most, np.float32([39, 37, 38]))


def test_an_input_that_overlaps_the_output_is_read_first(device):
    host, x = numbered((300,))
    cw.ElementwiseKernel("T x", "T y", "y = x + i")(x[:-1], x[1:])
    same(x[1:], host[:-1] + np.arange(299, dtype=np.int32))


@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_halves_and_complex_numbers(device, dtype):
    host, x = numbered((5,), dtype)
    same(distance(x, 2), (host - 2) * (host - 2))
    total = cw.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0")
    same(total(x), host.sum())


@pytest.mark.parametrize(("dtype", "tolerance"), [("complex64", 2e-6), ("complex128", 1e-14)])
def test_the_functions_of_complex_numbers(device, dtype, tolerance):
    z = np.array([1 + 2j, -3 + 0.5j, -4, complex(-4, -0.0), 0.25 - 1j, 1 + 1e-4j], dtype)
    w = np.array([2 - 1j, 1e-25j, 1e25 + 1e25j, 1, 3j, 2], dtype)
    expected = {
        "z / w": z / w,
        "2 / z - 1.5 * z + (1 - z) / 2.0f": 2 / z - 1.5 * z + (1 - z) / 2,
        "(T(z) *= conj(w)) += 1": z * w.conj() + 1,
        "T(abs(w), arg(z))": abs(w) + 1j * np.angle(z),
        "norm(z) + real(z) + z.imag() + (z == -4) + (z != w) + isnan(z)": abs(z) ** 2
        + z.real
        + z.imag
        + (z == -4)
        + 1,
        "pow(z, 2) + pow(2.0, z) + pow(z, z)": z**2 + 2**z + z**z,
    } | {f"{name}(z)": getattr(np, name)(z) for name in ("exp", "log", "sqrt", "sin", "cos")}
    code = "".join(f"y[i * {len(expected)} + {at}] = {each};" for at, each in enumerate(expected))
    got = cw.empty((z.size, len(expected)), dtype)
    cw.ElementwiseKernel("T z, T w", "raw T y", code)(cw.asarray(z), cw.asarray(w), got)
    np.testing.assert_allclose(got.get().T, list(expected.values()), tolerance)


@pytest.mark.parametrize("place", ["0", "0 * i"])
def test_the_usual_names_of_mathematics_are_there(device, place):
    host, x = numbered((4,), "float64")
    code = f"y = sin(M_PI * x / 8) + min(x, 2.0) + abs(-x) + pow(x, 2) + isnan(x) + (x > INFINITY) + {place}"
    expected = np.sin(np.pi * host / 8) + np.minimum(host, 2) + host + host**2
    cw.testing.assert_allclose(cw.ElementwiseKernel("T x", "T y", code)(x), expected, 1e-14)


def test_bad_calls_are_refused(device):
    x = cw.ones(3, cw.float32)
    for error, phrase, call in [
        (TypeError, "astype", lambda: distance(x, cw.ones(3))),
        (TypeError, "number of arguments", lambda: distance(x)),
        (TypeError, "asarray", lambda: distance(x, np.ones(3, np.float32))),
        (TypeError, "complex", lambda: distance(x, 1j)),
        (TypeError, "`y`", lambda: cw.ElementwiseKernel("T x", "U y", "y = x")(x)),
        (OverflowError, "300", lambda: distance(cw.ones(3, cw.int8), 300)),
        (ValueError, "broadcast", lambda: distance(x, x[:2])),
        (ValueError, "Out shape", lambda: distance(x, x, x[:1])),
        (ValueError, "not raw", lambda: distance(x, x, size=3)),
        (ValueError, "`size`", lambda: backwards(x)),
        (ValueError, "negative", lambda: backwards(x, size=-2)),
        (ValueError, "'i'", lambda: cw.ElementwiseKernel("T i", "T y", "")),
        (ValueError, "identifier", lambda: cw.ElementwiseKernel("T x", "T y", "", "a b")),
        (ValueError, "Out shape", lambda: norm(x, out=x)),
        (np.exceptions.AxisError, "axis", lambda: norm(x, axis=1)),
    ]:
        with refused(error, phrase):
            call()


def test_a_sum_fuses(device):
    host, x = numbered((3, 4), "float64")
    with counts(launches=1):
        got = norm(x - 1, axis=1, keepdims=True).get()
    np.testing.assert_allclose(got, np.linalg.norm(host - 1, axis=1, keepdims=True), strict=True)


@pytest.mark.parametrize(("shape", "axis"), [((7, 5), 1), ((3, 300), 0), ((2, 9000), 1), ((90, 100), None)])
def test_any_reduction_along_any_axes(device, shape, axis):
    host = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape).astype(np.int32)
    same(greatest(cw.asarray(host), axis=axis), host.max(axis))


@pytest.mark.parametrize("length", [1, 7, 13_000])
def test_a_reduction_without_an_identity_starts_from_a_term(device, length):
    host, x = numbered((2, length))
    same(cw.ReductionKernel("T x", "T y", "x", "min(a, b)", "y = a", None)(x, axis=1), host.min(1))


def test_a_reduction_filters_neighbourhoods(device):
    host = np.float32([[3, 1, 4], [9, 5, 2]])
    least = cw.ReductionKernel("T x", "T y", "x", "min(a, b)", "y = a", None)
    same(cw.scipy.ndimage.generic_filter(cw.asarray(host), least, 2), ndimage.generic_filter(host, min, 2))


def test_a_reduction_into_out_and_of_nothing(device):
    out = cw.zeros(6, cw.int32)
    greatest(cw.empty((3, 0), cw.int32), axis=1, out=out[::2])
    same(out, np.int32([-1000, 0] * 3))


def test_a_reduction_in_a_type_of_its_own(device):
    host, x = numbered((2, 5), "int8")
    mean = cw.ReductionKernel(
        "T x, float32 a",
        "float32 mean, int32 count",
        "Sum(a * x, 1)",
        "Sum(a.total + b.total, a.count + b.count)",
        "mean = a.total / (_in_ind.size() / _out_ind.size()); count = a.count",
        "0",
        reduce_type="Sum",
        preamble="""struct Sum {
            float total;
            int count;
            __device__ Sum(float total, int count = 0) : total(total), count(count) {}
        };""",
    )
    means, found = mean(x, 100, axis=-1)
    same(means, 100 * host.mean(-1, np.float32))
    same(found, np.int32([5, 5]))


def test_a_sum_of_inputs_named_a_and_b(device):
    host, x = numbered((4,))
    same(
        cw.ReductionKernel("T a, T b", "int64 y", "a * b", "a + b", "y = a", "0")(x, x), np.int64(host @ host)
    )
    same(cw.ReductionKernel("int32 a", "bool y", "a > 2", "a + b", "y = a", "0")(x), True)
