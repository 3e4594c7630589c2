"""The options and methods of element-wise functions, and those functions that are composed in Python."""

import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

HOSTS = {
    "x": np.array([[-2.5, 0.0, 3.75], [1e-3, 8.0, -27.0]]),
    "y": np.array([0.5, np.nan, -2.0]),
    "i": np.array([[12, -18, 7], [0, 5, 255]], np.int32),
    "j": np.array([3, 4, -2], np.int32),
    "m": np.array([True, False, True]),
}


def both(text):
    """What the statements leave in `r`, with us and with NumPy."""
    results = []
    for xp in cw, np:
        names = {name: xp.array(host) for name, host in HOSTS.items()} | {"xp": xp}
        exec(text if text.startswith("r = ") else f"r = {text}", names)
        results.append(names["r"] if isinstance(names["r"], tuple) else (names["r"],))
    return zip(*results, strict=True)


def expect_numpys(text):
    for ours, theirs in both(text):
        assert (type(ours), ours.dtype, ours.shape) == (cw.ndarray, theirs.dtype, theirs.shape)
        tolerance = 4 * np.finfo(theirs.dtype).eps if theirs.dtype.kind in "fc" else 0
        np.testing.assert_allclose(ours.get(), theirs, rtol=tolerance)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "text",
    [
        "xp.rint(x), xp.fabs(i), xp.exp2(x), xp.cbrt(x), xp.deg2rad(x), xp.degrees(x)",
        "xp.fmax(x, y), xp.fmin(x, y), xp.fmod(x, y), xp.fmod(i, j), xp.float_power(i, 2)",
        "xp.logaddexp2(x, 1000), xp.heaviside(x, 0.5), xp.ldexp(x, j), xp.ldexp(x, 1020)",
        "xp.gcd(i, j), xp.lcm(i, j), xp.bitwise_count(i)",
        "*xp.divmod(i, j), *xp.modf(x), *xp.frexp(x), *divmod(x, 2)",
    ],
)
def test_composed_functions_give_numpys_values(device, text):
    expect_numpys(text)


@pytest.mark.parametrize(
    "text",
    [
        "xp.add(i, j, dtype='float32')",
        "xp.multiply(i, 300, dtype='int64')",
        "xp.add(x, x, dtype='int32', casting='unsafe')",
        "xp.add(i, j, signature='dd->d')",
        "xp.sqrt(abs(i), x)",
        "xp.negative(x, out=x, where=m)",
        "xp.add(x, 0.75, out=i, casting='unsafe')",
        "xp.divmod(x, 2, out=(x, None))",
        "xp.fmax(y, 1, out=x)",
    ],
)
def test_options_mean_what_they_do_in_numpy(device, text):
    expect_numpys(text)


@pytest.mark.parametrize(
    "text",
    [
        "xp.add.reduce(i), xp.maximum.reduce(x, None), xp.logical_or.reduce(i, 1, keepdims=True)",
        "xp.add.reduce(x, 1, initial=5, where=m), xp.minimum.reduce(x[:0], initial=1)",
        "xp.subtract.reduce(i, 1), xp.gcd.reduce(i, 1), xp.bitwise_xor.reduce(i, (0, 1))",
        "xp.add.accumulate(i, 1), xp.maximum.accumulate(x, 1), xp.subtract.accumulate(j)",
        "xp.add.reduceat(x, [0, 2, 1], 1), xp.subtract.reduceat(j, [0, 2])",
        "xp.multiply.outer(j, i), xp.less.outer(j, j)",
        "r = x; xp.add.at(x, ([0, 0, 1], [1, 1, 2]), 2)",
        "r = j; xp.multiply.at(j, [0, 0, 2], i[0])",
        "r = j; xp.maximum.at(j, [2, 2, 2], i[0])",
        "r = j; xp.negative.at(j, [0, 1, 1])",
    ],
)
def test_methods_mean_what_they_do_in_numpy(device, text):
    expect_numpys(text)


@pytest.mark.parametrize(
    ("call", "kind", "phrase"),
    [
        (lambda x: cw.add(x, 0.5, out=x), TypeError, "float64"),
        (lambda x: cw.add(x, x, dtype="int8", casting="safe"), TypeError, "'safe'"),
        (lambda x: cw.add(x, x, where=x), TypeError, "bools"),
        (lambda x: cw.add(x, x, axis=0), TypeError, "`axis`"),
        (lambda x: cw.add(x), TypeError, "2 operand"),
        (lambda x: cw.modf(x, out=x), ValueError, "tuple"),
        (lambda x: cw.sin.reduce(x), ValueError, "two operands"),
        (lambda x: cw.maximum.reduce(x[:0]), ValueError, "`initial`"),
        (lambda x: cw.add.reduce(x, 1), np.exceptions.AxisError, "no axis 1"),
        (lambda x: cw.add.reduceat(x, [3]), IndexError, "out of range"),
    ],
)
def test_a_bad_call_is_refused(device, call, kind, phrase):
    x = cw.arange(3)
    with refused(kind, phrase):
        call(x)
    same(x, [0, 1, 2])


def test_a_ufunc_describes_itself():
    assert (cw.divmod.nin, cw.divmod.nout, cw.multiply.identity, cw.abs.__name__) == (2, 2, 1, "absolute")
    assert pickle.loads(pickle.dumps(cw.atan2)) is cw.arctan2
