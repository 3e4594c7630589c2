"""A result that fits its type does not overflow or underflow on the way. Wider arithmetic is the judge."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, same
from extended import extended, rounded

pytestmark = pytest.mark.usefixtures("device")

# Near the ends of each type's range, and among its subnormal numbers.
UNITS = {
    "float16": [2.0**12, 2.0**-13],
    "bfloat16": [2.0**124, 2.0**-100],
    "float32": [2.0**124, 2.0**-100, 2.0**-130],
    "float64": [2.0**1020, 2.0**-900, 2.0**-1026],
    "complex64": [2.0**124, 2.0**-100],
    "complex128": [2.0**1020, 2.0**-900],
}


def noise(shape, dtype, unit=1.0):
    """An array of sizes around `unit`, and its values in extended precision."""
    rng = np.random.default_rng(0)
    values = rng.uniform(0.5, 2, shape) * (np.exp(1j * rng.random(shape)) if "complex" in dtype else 1)
    host = (values * unit).astype(dtype)
    return cw.asarray(host), extended(host if host.real.itemsize > 2 else host.astype(np.float32))


def near(array, exact, steps=8):
    limits = cw.finfo(array.dtype)
    exact = np.asarray(rounded(exact))
    got = np.array(array.tolist(), exact.dtype)
    np.testing.assert_allclose(got, exact, steps * limits.eps, limits.smallest_subnormal, strict=True)


@pytest.mark.parametrize("dtype", UNITS)
@pytest.mark.parametrize("name", ["linalg.norm", "mean", "std"])
def test_a_reduction_near_the_ends_of_the_range(name, dtype):
    for unit in UNITS[dtype]:
        array, exact = noise((40, 24), dtype, unit)
        near(eval(f"cw.{name}")(array, axis=1), eval(f"np.{name}")(exact, axis=1))


@pytest.mark.parametrize(("shape", "axis"), [((100_003,), 0), ((30_000, 4), 0), ((50, 1), 1)])
def test_long_and_short_reductions_of_mixed_sizes_are_one_launch(shape, axis):
    array, exact = noise(shape, "float32", 2.0**115)
    array[::2] *= 2.0**-100
    exact[::2] *= 2.0**-100
    array.eval()
    for name in ("linalg.norm", "mean", "std"):
        with counts(launches=1):
            near(eval(f"cw.{name}")(array, axis=axis), eval(f"np.{name}")(exact, axis=axis))


def test_a_length_is_found_in_one_pass_where_it_is_needed_again():
    array, exact = noise(100_003, "float32", 2.0**100)
    with counts(launches=2):
        near(array / cw.linalg.norm(array), exact / np.linalg.norm(exact))


@pytest.mark.parametrize("ddof", [0, 1, 2.5])
def test_a_variance_whose_sum_of_squares_overflows(ddof):
    array, exact = noise(3000, "float32", 2.0**63)
    near(array.var(ddof=ddof), exact.var(ddof=ddof))
    array[::7] = exact[::7] = np.nan
    near(cw.nanvar(array, ddof=ddof), np.nanvar(exact, ddof=ddof))
    near(cw.nanstd(array * 2.0**60, ddof=ddof), np.nanstd(exact * 2.0**60, ddof=ddof))


def test_equal_elements_do_not_deviate():
    assert cw.full(1001, 1e300 / 3).var().item() == 0


def test_infinities_and_nans_reach_the_result():
    host = np.array(
        [[1, np.inf, 2], [1, np.nan, np.inf], [np.inf, 1e308, -np.inf], [0, 0, 0], [0, np.inf, 1]]
    )
    with np.errstate(all="ignore"):
        for name in ("linalg.norm", "mean", "std", "prod", "nanmean"):
            same(eval(f"cw.{name}")(cw.asarray(host), axis=1), eval(f"np.{name}")(host, axis=1))


@pytest.mark.parametrize("order", [3, 0.5, -2, 700])
def test_a_norm_of_any_order(order):
    for unit in (1e30, 1e-30, 1):
        array, exact = noise((3, 5), "float32", unit)
        near(cw.linalg.norm(array, order, axis=1), np.linalg.norm(exact / unit, order, axis=1) * unit, 32)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_product_whose_parts_leave_the_range(dtype):
    array, exact = noise(12, dtype)
    for each in array, exact:
        each[:6] *= UNITS[dtype][0]
        each[6:] /= UNITS[dtype][0]
    near(array.prod(), exact.prod())
    assert cw.concat([array[:6], array[:1] * 0]).prod().item() == 0


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_means_of_other_kinds(dtype):
    huge, tiny, _ = UNITS[dtype]
    array, exact = noise(100, dtype, huge * 4)
    near(cw.median(array), np.median(exact))
    near(cw.nanmean(array), exact.mean())
    for unit, weight in [(huge, huge), (tiny, tiny), (huge, tiny)]:
        (array, exact), (weights, shares) = noise(100, dtype, unit), noise(100, dtype, weight)
        near(cw.average(array, weights=weights), np.average(exact, weights=shares))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_arithmetic_near_the_ends_of_the_range(dtype):
    limits = np.finfo(dtype)
    for unit in (float(limits.max) / 2.01, float(limits.smallest_normal) / 64):
        z, exact = noise(50, dtype, unit)
        near(abs(z), abs(exact))
        near(cw.hypot(z.real, z.imag), abs(exact))
        near(z / z[::-1], exact / exact[::-1])
        near(cw.log(z), np.log(exact))
        near(z**0.25, exact**0.25)
    z, exact = noise(50, dtype, float(limits.max) ** 0.5 * 4)
    near(z**-2, exact**-2)
    assert (cw.asarray(complex(limits.max, limits.tiny), dtype) / 1).item() == complex(
        limits.max, limits.tiny
    )


def test_differences_and_steps_between_the_ends_of_the_range():
    assert cw.gradient(cw.asarray([-1.5e308, 0, 1.5e308])).tolist() == [1.5e308] * 3
    assert cw.arange(-(2.0**1023), 2.0**1023, 2.0**1022).tolist() == [k * 2.0**1022 for k in (-2, -1, 0, 1)]
    assert cw.linspace(0, 2 * 5e-324, 9).tolist() == [k / 4 * 5e-324 for k in range(9)]


def test_half_types_are_multiplied_in_float():
    a, b = cw.asarray([300, 300, 1], "float16"), cw.asarray([300, -300, 2], "float16")
    assert cw.einsum("i,i", a, b).item() == 2
    assert cw.einsum("i,i,i->i", a, a, 1 / a).tolist() == pytest.approx([300, 300, 1], rel=1e-3)
    assert cw.linalg.cross(a, a).tolist() == [0, 0, 0]
    assert cw.round(cw.asarray([30000, 0.001234], "float16"), -5).tolist() == [0, 0]


@pytest.mark.parametrize("xp", [cw, np])
@pytest.mark.parametrize(
    "text",
    [
        *(
            f"xp.{name}(x, axis=0, out=out[0])"
            for name in ["sum", "prod", "mean", "var", "std", "ptp", "median"]
        ),
        *(f"xp.nan{name}(x, axis=0, out=out[0])" for name in ["sum", "prod", "mean", "var", "std"]),
        *(f"xp.{name}(x, axis=0, out=out)" for name in ["cumsum", "cumprod", "cumulative_sum"]),
        "xp.trace(x, out=out[0, 0, ...])",
        "xp.einsum('ij,ij->j', x, x, out=out[0])",
        "np.add.reduce(x, out=out[0])",
        "np.multiply.accumulate(x, out=out)",
    ],
)
def test_a_wider_out_is_the_type_that_is_computed_in(xp, text):
    host = np.array([[60000, -60000], [60032, 50016]], np.float16)
    out, expected = cw.zeros((2, 2)), np.zeros((2, 2))
    eval(text, {"xp": xp, "np": np, "x": cw.asarray(host), "out": out})
    eval(text, {"xp": np, "np": np, "x": host.astype(np.float64), "out": expected})
    same(out, expected)


def test_out_widens_integers_too():
    assert cw.prod(cw.full(3, 2**30), out=cw.zeros(())).item() == 2.0**90
    assert cw.ptp(cw.asarray([-100, 100], "int8"), out=cw.zeros((), "int16")).item() == 200
    assert cw.sum(cw.asarray([2**62, 1], "uint64"), out=cw.zeros((), "int64")).item() == 2**62 + 1


def test_scatter_add_keeps_subnormal_numbers():
    values = np.float32([1e-42, 3e-42, 0, -1e-40, 1e-35]).repeat(100)
    places = np.array([0, 0, 0, 1, 2]).repeat(100)
    sums, expected = cw.zeros(3, "float32"), np.zeros(3, np.float32)
    cw.scatter_add(sums, places, values)
    np.add.at(expected, places, values)
    same(sums, expected)
