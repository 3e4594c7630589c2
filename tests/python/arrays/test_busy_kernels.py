"""Kernels that wait for arithmetic divide and take roots in ways of their own, with NumPy's bits."""

import operator

import numpy as np
import pytest

import cutwater as cw

from expect import any_bits, same

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]

WIDE = ["float32", "float64"]
COUNT = 30_001


def busily(function, *operands):
    """The function's result, from a kernel that has much other work."""
    arrays = [cw.asarray(x) if isinstance(x, np.ndarray) else x for x in operands]
    work = arrays[0]
    for _ in range(8):
        work = cw.tanh(work)
    result = function(*arrays)
    return cw.where(work > 2, work, result)  # No tanh is, but the compiler cannot tell.


def edges(dtype):
    limits = np.finfo(dtype)
    exponents = [limits.minexp + step for step in (-limits.nmant, -1, 0, 1, 24, 26, 27, 54, 215)]
    exponents += [-50, -1, 0, 1, 2, limits.nmant, *range(limits.maxexp - 8, limits.maxexp)]
    powers = np.ldexp(np.array([[1], [1.5]], dtype), np.array(exponents)).ravel()
    values = np.concatenate([np.nextafter(powers, -powers), powers, np.nextafter(powers, 2 * powers)])
    return np.concatenate([values, -values, np.array([0, -0.0, np.inf, -np.inf, np.nan], dtype)])


def nearly_ties(divisors, digits):
    """For each odd whole divisor, the dividends whose quotients lie nearest to halfway between two floats."""
    modulus = 2 ** (digits + 1)
    rows = [[], []]
    for y in map(int, divisors):
        for row, miss in zip(rows, (1, -1), strict=True):
            halfway = miss * pow(y, -1, modulus) % modulus
            row.append((halfway * y - miss) // modulus)
    return np.array(rows)


@pytest.mark.parametrize("dtype", WIDE)
@pytest.mark.parametrize("function", [operator.truediv, operator.mod])
def test_quotients_and_remainders_are_exact_at_the_edges(dtype, function):
    x, y = np.resize(edges(dtype), 300), edges(dtype)[:, None]
    same(busily(function, np.tile(x, (len(y), 1)), y), function(x, y))
    x, y = any_bits(COUNT, dtype), any_bits(COUNT + 1, dtype)[1:]
    same(busily(function, x, y), function(x, y))


@pytest.mark.parametrize("dtype", WIDE)
def test_quotients_beside_a_tie_round_the_right_way(dtype):
    digits = np.finfo(dtype).nmant + 1
    y = np.random.default_rng(0).integers(2 ** (digits - 1), 2**digits, COUNT // 4) | 1
    y[:100] = 2**digits - 1 - 2 * np.arange(100)
    x = np.repeat(nearly_ties(y, digits).T, 16, axis=1)[:, 14:18].astype(dtype)
    y = y[:, None].astype(dtype)
    same(busily(operator.truediv, x, y), x / y)


@pytest.mark.parametrize("dtype", WIDE)
def test_remainders_are_exact_beside_each_quarter_of_the_divisor(dtype):
    rng = np.random.default_rng(1)
    y = np.ldexp(rng.choice([1, 3, 1.1, 1.999], COUNT), rng.integers(-30, 30, COUNT)).astype(dtype)
    quarters = np.floor(2 ** rng.uniform(0, rng.choice([4, 60], COUNT))) * rng.choice([-1, 1], COUNT)
    near = (y * quarters / 4).astype(dtype)
    x = np.stack([np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)])
    same(busily(operator.mod, x, y), x % y)


def test_roots_are_exact_at_the_edges():
    x = np.concatenate([edges("float32"), any_bits(COUNT, "float32")])
    same(busily(cw.sqrt, x), np.sqrt(x))


def test_every_float_has_its_exact_inverse_and_root(device):
    """The hardware's estimates depend only on the fraction, and for a root on the exponent's last bit."""
    step = 1 if device.kind == "cuda" else 97
    x = np.arange(0x4000_0000 - 1, 0x3F00_0000, -step, dtype=np.uint32).view(np.float32)
    same(busily(cw.sqrt, x), np.sqrt(x))
    same(busily(lambda y: 1 / y, x), 1 / x)


@pytest.mark.parametrize("dtype", WIDE)
@pytest.mark.parametrize("count", [64, 301])
def test_sums_over_all_pairs_mend_the_lanes_in_doubt(dtype, count):
    def pull(xp, x, mass):
        apart = x[:, None] - x[None, :]
        weight = mass / xp.sqrt(apart * apart + 0.25) / 3 + apart / (1 + xp.abs(apart))
        return xp.sum(weight * weight, axis=1), xp.sum(xp.abs(weight), axis=1)

    rng = np.random.default_rng(2)
    x, mass = rng.random(count).astype(dtype), rng.choice([0, 1e-40, 1, 2], count).astype(dtype)
    exact = pull(np, x.astype(np.longdouble), mass.astype(np.longdouble))
    for got, wanted in zip(pull(cw, cw.asarray(x), cw.asarray(mass)), exact, strict=True):
        np.testing.assert_allclose(got.numpy(), wanted.astype(dtype), rtol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_reduction_sees_exact_quotients(axis):
    x, y = (np.resize(np.roll(edges("float32")[:-1], shift), (37, 131)) for shift in (0, 50))
    same(cw.max(busily(operator.truediv, x, y), axis=axis), np.max(x / y, axis=axis))


@pytest.mark.parametrize("function", ["sin", "cos", "tan"])
def test_periodic_functions_take_angles_of_any_size(function):
    x = np.array([1, 105614.99, 105615, -105616, 1e9, -3e38, np.inf, np.nan], np.float32)
    wanted = getattr(np, function)(x.astype(np.float64))
    np.testing.assert_allclose(getattr(cw, function)(cw.asarray(x)).numpy(), wanted, rtol=5e-7)
