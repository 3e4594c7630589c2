"""Complex types: arithmetic, functions and their special values, layouts and reductions."""

import itertools

import numpy as np
import pytest

import cutwater as cw

from batches import download_together
from expect import COMPLEX, DTYPES, counts, refused, same
from extended import complex_function

pytestmark = pytest.mark.usefixtures("device")

CIRCULAR = ["sin", "cos", "tan", "asin", "acos", "atan"]
FUNCTIONS = ["sqrt", "exp", "log", "log2", "log10", *CIRCULAR, *(f"{name}h" for name in CIRCULAR)]


def pairs(parts, dtype):
    return np.array([complex(x, y) for x, y in itertools.product(parts, parts)], dtype)


def random(shape, dtype):
    rng = np.random.default_rng(1)
    return (rng.integers(-9, 10, shape) + 1j * rng.integers(-9, 10, shape)).astype(dtype)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_functions_match_numpy_over_the_range_and_at_special_values(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_normal, 1e-9, 0.3, 0.7, 1, 2.5, 30, 89.2, 710.1, 1e12, limits.max, np.inf]
    z = pairs([*sizes, *(-float(size) for size in sizes), np.nan], dtype)
    x = cw.asarray(z)
    results = download_together({name: getattr(cw, name)(x) for name in FUNCTIONS})
    for name, got in results.items():
        with np.errstate(all="ignore"):
            wide = complex_function(name, z)
            want = wide.astype(dtype)
            close = np.abs(got - wide) <= 8 * limits.eps * np.abs(wide) + limits.smallest_normal
        finite = np.isfinite(want)
        assert z[finite & ~close].tolist() == [], name
        for part in (np.real, np.imag):
            # Beside a NaN, the standard leaves the sign of an infinity open.
            bare = [np.where(np.isnan(want), np.abs(part(each)), part(each)) for each in (got, want)]
            np.testing.assert_allclose(bare[0][~finite], bare[1][~finite], 1e-5, 1e-30, err_msg=name)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_expm1_and_log1p_keep_their_digits_near_zero(dtype):
    z = pairs([1e-30, -3e-17, 2e-8], dtype)
    wide = z.astype(np.clongdouble)
    tolerance = 4 * np.finfo(dtype).eps
    np.testing.assert_allclose(cw.expm1(cw.asarray(z)).numpy(), wide + wide**2 / 2 + wide**3 / 6, tolerance)
    np.testing.assert_allclose(cw.log1p(cw.asarray(z)).numpy(), wide - wide**2 / 2 + wide**3 / 3, tolerance)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_arithmetic_fuses_and_takes_complex_numbers(dtype):
    z = random(37, dtype)
    x = cw.asarray(z)
    with counts(launches=1):
        got = (cw.conj(x) * (2 - 1j) + x**3 - cw.real(x) * cw.imag(x) + (x == x[3])).numpy()
    np.testing.assert_array_equal(got, np.conj(z) * (2 - 1j) + z**3 - z.real * z.imag + (z == z[3]))
    assert got.dtype == dtype
    got = (1 / (x + 0.5) + x ** (0.5 + 1j) + cw.sign(x) * abs(x)).numpy()
    np.testing.assert_allclose(got, 1 / (z + 0.5) + z ** (0.5 + 1j) + z, atol=300 * np.finfo(dtype).eps)


def test_division_does_not_overflow_early():
    z = cw.asarray(np.array([3e300 + 4e300j, 1j]))
    same(z / cw.asarray(np.array([4e300j, 0])), np.array([1 - 0.75j, complex(np.nan, np.inf)]))


def test_promotion_is_numpys():
    for first, second in itertools.product(COMPLEX, set(DTYPES) - {"bfloat16"}):
        assert cw.result_type(first, second) == np.result_type(first, second)
        assert cw.result_type(second, 1j) == np.result_type(second, 1j)
    assert cw.result_type(cw.bfloat16, 1j) == cw.complex64


@pytest.mark.parametrize("dtype", COMPLEX)
def test_every_layout_copies(dtype):
    z = random((5, 70, 33), dtype)
    x = cw.asarray(z)
    same(cw.permute_dims(x, (2, 0, 1)) + 0, z.transpose(2, 0, 1) + 0)
    same(x[:, ::-1, 1::3], z[:, ::-1, 1::3])
    same(cw.concat([x, x[..., :2]], axis=2), np.concatenate([z, z[..., :2]], axis=2))
    reals = np.arange(3, dtype=np.float32)
    same(x[..., :1] + cw.asarray(reals), z[..., :1] + reals)
    x[1] = 3 - 4j
    z[1] = 3 - 4j
    same(x, z)
    assert x[1, 2, 3].item() == complex(x[1, 2, 3]) == 3 - 4j


@pytest.mark.parametrize("dtype", COMPLEX)
def test_reductions_agree_with_numpy(dtype):
    z = random((300, 129), dtype)
    x = cw.asarray(z)
    for axis in (None, 0, 1):
        same(x.sum(axis), z.sum(axis))
    same(x[:4].prod(0) + 0, z[:4].prod(0) + 0)
    same(cw.real(x).sum(1) * 1j, z.real.sum(1) * 1j)
    same(x.all(1), z.all(1))
    np.testing.assert_allclose(x.mean(1).numpy(), z.mean(1), 1e-6)
    assert x.std().dtype == z.std().dtype
    np.testing.assert_allclose(x.std().item(), z.std(), 1e-6)


def test_a_kernel_takes_a_complex_array_for_a_pointer_to_pairs():
    module = cw.compile("""
        __global__ void turn(float2* z) { z->y = z->x; }
        __global__ void reals(float* x) {}""")
    x = cw.full(1, 2 + 0j, cw.complex64)
    module.kernel("turn")(x, threads=1)
    assert x.item() == 2 + 2j
    with refused(TypeError, "complex64"):
        module.kernel("reals")(x, threads=1)


def test_an_imaginary_part_is_never_dropped_silently():
    z, x = cw.full(3, 2 + 1j, cw.complex64), cw.ones(3)
    with pytest.warns(np.exceptions.ComplexWarning):
        same(z.astype(cw.float32), np.float32([2, 2, 2]))
    with pytest.warns(np.exceptions.ComplexWarning):
        x[1:] = z[1:]
    same(x, [1.0, 2.0, 2.0])
    with refused(TypeError, "complex"):
        x += z
    with refused(TypeError, "(0+2j)", "float64"):
        x[0] = 2j
    for real_only in (lambda: cw.floor(z), lambda: x // 1j):
        with refused(TypeError, "complex"):
            real_only()


@pytest.mark.parametrize(
    "text",
    [
        *("z < z[::-1]", "z >= 1 + 1j", "1 < z", "z.max()", "z.min()", "z.argmax()", "z.argmin()"),
        *("xp.maximum(z, z[::-1])", "xp.sort(z)", "z.argsort(kind='stable')"),
    ],
)
def test_complex_numbers_are_ordered_as_in_numpy(text):
    host = np.complex64([1 + 2j, 1 - 1j, -3 + 9j, 1 + 1j, 1 + 2j, 0])
    same(eval(text, {"xp": cw, "z": cw.asarray(host)}), eval(text, {"xp": np, "z": host}))
