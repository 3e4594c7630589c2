"""Results that a type can hold exactly are given exactly, and integers never pass through float64."""

from fractions import Fraction

import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, FLOATS, INTEGERS, refused, same, ulps
from extended import real_function

pytestmark = pytest.mark.usefixtures("device")

WIDE = ["float32", "float64"]


def digits(dtype):
    return cw.finfo(dtype).nmant + 1


def columns(rows, dtype):
    return [np.array(column).astype(dtype) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("dtype", WIDE)
def test_remainders_are_exact_beside_each_multiple_of_the_divisor(dtype):
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    exponents = rng.integers(limits.minexp - limits.nmant, limits.maxexp - 70, 20_000)
    y = np.ldexp(rng.uniform(1, 2, 20_000) * rng.choice([-1, 1], 20_000), exponents).astype(dtype)
    multiples = (y * np.floor(2 ** rng.uniform(-1, 60, 20_000)) * rng.choice([-1, 1], 20_000)).astype(dtype)
    x = np.stack([np.nextafter(multiples, -np.inf), multiples, np.nextafter(multiples, np.inf)])
    same(cw.asarray(x) % cw.asarray(y), x % y)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEX)
def test_whole_powers_are_exact(dtype):
    rows = [(b, e, b**e) for b in range(-40, 130) for e in range(54) if abs(b**e) < 2 ** digits(dtype)]
    rows += [(2.0**b, e, 2.0 ** (b * e)) for b in (-2, -1, 1, 2) for e in range(-7, 0)]
    base, exponent, power = columns(rows, dtype)
    assert (cw.asarray(base) ** cw.asarray(exponent)).tolist() == power.tolist()


@pytest.mark.parametrize("dtype", WIDE + COMPLEX)
def test_roots_of_exact_powers_are_exact(dtype):
    rows = [(r**n, k / n, r**k) for r in range(1, 60) for n in (2, 4) for k in (1, 3)]
    if dtype in COMPLEX:
        rows += [(r**n, 1 / n, r) for r in range(1, 25) for n in (3, 5)]
        rows += [(complex(p, q) ** 2, 0.5, complex(p, q)) for p in range(1, 40) for q in range(-40, 40)]
    base, exponent, root = columns(rows, dtype)
    assert (cw.asarray(base) ** cw.asarray(exponent)).tolist() == root.tolist()


@pytest.mark.parametrize("dtype", WIDE + COMPLEX)
def test_logarithms_of_exact_powers_are_whole(dtype):
    limits = np.finfo(dtype)
    twos = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    assert cw.log2(cw.asarray(np.ldexp(1.0, twos), dtype)).tolist() == twos.tolist()
    tens = list(range(int(np.log10(limits.tiny)), int(np.log10(limits.max)) + 1))
    assert cw.log10(cw.asarray([float(f"1e{k}") for k in tens], dtype)).tolist() == tens


@pytest.mark.parametrize("dtype", WIDE)
def test_powers_of_ten_and_two_are_the_nearest_numbers(dtype):
    same(10.0 ** cw.arange(-30, 23, dtype=dtype), np.array([float(f"1e{k}") for k in range(-30, 23)], dtype))
    limits = np.finfo(dtype)
    twos = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    same(2.0 ** cw.asarray(twos, dtype), np.ldexp(1.0, twos).astype(dtype))


@pytest.mark.parametrize("dtype", WIDE)
def test_powers_logarithms_and_lengths_are_within_an_ulp(dtype):
    rng = np.random.default_rng(0)
    reach = np.log(np.finfo(dtype).max)
    x = np.exp(rng.uniform(-1, 1, 20_000) ** 9 * reach).astype(dtype)
    with np.errstate(all="ignore"):
        y = (rng.uniform(-1.1, 1.1, x.size) * reach / np.log(x)).astype(dtype)
        y[::4] = rng.integers(-9, 10, y[::4].size)
        for name, operands in {"pow": (x, y), "log2": (x,), "log10": (x,), "hypot": (x, x[::-1])}.items():
            exact = real_function(name, getattr(np, name), operands)
            got = getattr(cw, name)(*map(cw.asarray, operands)).numpy()
            assert ulps(got, exact, exact).max() < (0.51 if name.startswith("log") else 0.9), name


@pytest.mark.parametrize("dtype", COMPLEX)
def test_whole_lengths_and_quotients_are_exact(dtype):
    roots = np.array([complex(p, q) for p in range(-40, 40) for q in range(1, 40)], dtype)
    z = cw.asarray(roots * roots)
    lengths = roots.real**2 + roots.imag**2
    same(abs(z), lengths)
    same(cw.hypot(z.real, z.imag), lengths)
    assert (z / cw.asarray(roots)).tolist() == roots.tolist()


def test_the_determinant_of_a_triangle_is_the_product_of_its_diagonal():
    assert cw.linalg.det(cw.asarray([[2.0, 9, 9], [0, 4, 9], [0, 0, 7]])).item() == 56


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_round_to_tens_exactly(dtype):
    limits = np.iinfo(dtype)
    values = [
        v for v in (0, 5, 15, 25, 26, -5, -15, -26, 50, 150, 2**53 + 1) if limits.min <= v <= limits.max
    ]
    values += [limits.max - 8, limits.min + 8, limits.max // 2]
    for decimals in (-1, -2, -18, -19, -25):
        pairs = [(v, round(v, decimals)) for v in values if limits.min <= round(v, decimals) <= limits.max]
        given, rounded = columns([(Fraction(v), Fraction(r)) for v, r in pairs], dtype)
        same(cw.round(cw.asarray(given), decimals), rounded)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("types", [("uint64", "int64"), ("int64", "uint64"), ("int8", "uint64")])
def test_a_search_among_signed_and_unsigned_integers_is_exact(types, side):
    numbers = [-(2**63), -1, 0, 5, 2**61, 2**61 + 1, 2**61 + 2, 2**63 - 1, 2**63, 2**64 - 1]
    known, sought = ([n for n in numbers if np.iinfo(each).min <= n <= np.iinfo(each).max] for each in types)

    def place(value):
        return sum(n < value or (side == "right" and n == value) for n in known)

    array = cw.asarray(known, types[0])
    assert cw.searchsorted(array, cw.asarray(sought, types[1]), side).tolist() == list(map(place, sought))
    for number in [*numbers, 2**64, -(10**400)]:
        assert cw.searchsorted(array, number, side).item() == place(number)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "uint64"])
@pytest.mark.parametrize("number", [2**64, -(2**63) - 1, 10**400])
def test_integers_compare_with_a_python_integer_of_any_size(dtype, number):
    values = [False, True] if dtype == "bool" else [np.iinfo(dtype).min, np.iinfo(dtype).max]
    x = cw.asarray(values, dtype)
    for text in ("x < n", "x >= n", "x == n", "n != x", "n > x"):
        assert eval(text, {"x": x, "n": number}).tolist() == [
            eval(text, {"x": v, "n": number}) for v in values
        ]
    assert number not in x
    assert not cw.isin(x, number).any()
    assert not cw.array_equal(x[1], number)


@pytest.mark.parametrize(
    "text",
    [
        "integers / huge",
        "huge / (integers + 1)",
        "xp.hypot(integers, huge)",
        "xp.copysign(integers, -huge)",
        "xp.where(integers > 1, huge, 1.5)",
        "xp.clip(integers, -huge, huge)",
        "xp.clip(integers, 0.5, huge)",
        "xp.isclose(integers, huge)",
        "xp.roll(integers, huge + 1)",
        "xp.pad(reals, 1, constant_values=huge)",
        "xp.gradient(reals, huge)",
        "xp.zeros(1, xp.result_type(reals, huge))",
        "xp.arange(0, huge, huge // 4, float)",
        "xp.arange(2**64 - 3, 2**64, dtype='uint64')",
        "xp.arange(3, huge, huge, int)",
    ],
)
def test_a_python_integer_of_any_size_works_where_numpy_takes_it(text):
    def result(xp):
        return eval(text, {"xp": xp, "huge": 2**70, "integers": xp.arange(3), "reals": xp.arange(3.0)})

    same(result(cw), result(np))


def test_a_python_integer_that_no_result_could_hold_is_refused():
    x = cw.arange(3)
    for call in (
        lambda: x + 2**64,
        lambda: x / 10**400,
        lambda: x.clip(2**64),
        lambda: cw.arange(2**64, 2**64 + 2),
    ):
        with refused(OverflowError):
            call()


@pytest.mark.parametrize(
    "bounds", [(-2.5, 2.5), (2.5, -3, -1), (0.5, 5, 1.5), (-3, 3, 0.5), (-1.5, 8, 2), (7, 7.5), (3, 1.5)]
)
def test_a_range_of_integers_from_fractions_has_numpys_even_steps(bounds):
    same(cw.arange(*bounds, dtype="int16"), np.arange(*bounds, dtype="int16"))


def test_the_edges_of_a_range():
    assert cw.arange(-0.5, 3, dtype=int).tolist() == [0, 1, 2, 3]  # NumPy repeats the zero.
    assert cw.arange(2**62, 2**62 + 3, 1.0, int).tolist() == [2**62, 2**62 + 1, 2**62 + 2]
    for bounds in [(0, 1, np.inf), (0, 1, -np.inf), (0, 1e-320, 1e300)]:
        same(cw.arange(*bounds), np.arange(*bounds))
    with refused(OverflowError, "300", "uint8"):
        cw.arange(300, 310, dtype="uint8")


def test_evenly_spaced_integers_beyond_float64_are_exact():
    start, stop = 2**62 + 1, 2**62 - 9
    assert cw.linspace(start, stop, 5, dtype=int).tolist() == [
        start + (stop - start) * k // 4 for k in range(5)
    ]


@pytest.mark.parametrize(
    "bounds", [(1e-12, None), (0.5, 2.5), (-1000, 1000), (np.int64(200), None), (np.arange(200, 203), None)]
)
def test_clip_promotes_integers_with_their_bounds(bounds):
    host = np.array([-100, 0, 100], np.int8)
    ours = [cw.asarray(each) if isinstance(each, np.ndarray) else each for each in bounds]
    same(cw.clip(cw.asarray(host), *ours), np.clip(host, *bounds))


def test_clip_keeps_a_floating_type_and_the_digits_of_wide_integers():
    assert cw.clip(cw.zeros(2, "float32"), cw.ones(2), None).dtype == cw.float32
    unsigned, signed = cw.asarray([0, 2**64 - 1], "uint64"), cw.asarray([-5, 2**62 + 1])
    same(cw.clip(unsigned, signed, signed + 2), np.array([0, 2**62 + 3], np.uint64))
    same(cw.clip(signed, None, unsigned), signed.numpy())
    same(cw.clip(unsigned, np.int64(-1), np.int64(2**62 + 1)), np.array([0, 2**62 + 1], np.uint64))
