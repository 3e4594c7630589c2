"""Every element-wise operation on every type, at its edge values, against NumPy."""

import math
import operator
import re

import numpy as np
import pytest

import cutwater as cw

from batches import download_together, edge_pairs, edge_values
from expect import DTYPES, FLOATS, INTEGERS, numbered, refused, same, ulps
from extended import HAS_LONG_DOUBLE, real_function, rounded
from processes import ROOT

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]

TABLE = (ROOT / "include" / "cutwater" / "operations.def").read_text()
ARITY = {name: int(arity) for name, arity in re.findall(r"^CUTWATER_OPERATION\((\w+), ([12])", TABLE, re.M)}

# The most ulps by which a function may miss, in float32 or float64. All other operations are exact.
INEXACT = {"pow": 0.4, "tan": 4, "hypot": 0.4, "logaddexp": 4, "exp": 2, "expm1": 1, "erf": 2}
INEXACT |= {
    "log": 1,
    "log1p": 1,
    "log2": 0.01,
    "log10": 0.01,
    "sin": 2,
    "cos": 2,
    "tanh": 2,
    "sinh": 3,
    "cosh": 2,
}
INEXACT |= {"asin": 2, "acos": 2, "atan": 2, "atan2": 3, "asinh": 3, "acosh": 4, "atanh": 3}


def erf(x):
    return np.vectorize(math.erf)(x.astype(np.float64)).astype(np.sqrt(x).dtype)


def nextafter(x, y):
    """Between zeros the standard gives `y`. For float16, NumPy before 2.5 gives `x`."""
    result = np.nextafter(x, y)
    return np.where(x == y, np.asarray(y, result.dtype), result)


def floor_divide(x, y):
    """With an infinity the standard gives the quotient itself, where NumPy follows Python."""
    result = np.floor_divide(x, y)
    return np.where(np.isinf(x) | np.isinf(y), x / y, result) if result.dtype.kind == "f" else result


def numpys(name):
    own = {"erf": erf, "nextafter": nextafter, "floor_divide": floor_divide}
    return own.get(name) or getattr(np, name)


def reference(name, operands):
    """NumPy's result, or None where it refuses the types."""
    function, dtype = numpys(name), operands[0].dtype
    if (name, dtype) == ("positive", bool):  # NumPy takes it from 2.6 on. The standard does not.
        return None
    try:
        if dtype.name != "bfloat16" or name == "nextafter":
            return function(*operands)
        wide = function(*(x.astype(np.float32) for x in operands))
    except TypeError:
        return None
    return wide.astype(dtype) if wide.dtype == np.float32 else wide


def comparable(name, operands):
    """Leaves out what NumPy leaves to the processor, or raises an error for."""
    x, y = operands[0], operands[-1]
    if name == "reciprocal" and x.dtype.kind in "biu":
        return x != 0
    if name == "pow" and x.dtype.kind == "i":
        return y >= 0
    if name in ("maximum", "minimum") and x.dtype.name in FLOATS:
        return (x != 0) | (y != 0)
    return np.ones(x.shape, bool)


def check(name, got, operands):
    chosen = comparable(name, operands)
    got, operands = got[chosen], [x[chosen] for x in operands]
    expected = reference(name, operands)
    if name not in INEXACT or expected.dtype.name not in FLOATS:
        return same(got, expected)
    assert got.dtype == expected.dtype
    exact = real_function(name, numpys(name), [x.astype(got.dtype) for x in operands])
    # logaddexp adds to its greater operand, and NumPy's too loses the digits that then cancel.
    scale = (
        np.fmax(np.abs(rounded(exact)), np.abs(np.maximum(*operands).astype(float)))
        if name == "logaddexp"
        else exact
    )
    # CUDA counts from the correctly rounded result. Half types round once from float32.
    wrong = ulps(got, exact, scale) > (0.51 if got.itemsize == 2 else INEXACT[name] + 0.5)
    assert not wrong.any(), ([x[wrong] for x in operands], got[wrong], expected[wrong])
    return same(got[exact == 0], expected[exact == 0])


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_operation_agrees_with_numpy(dtype):
    hosts = edge_pairs(dtype, dtype)
    arrays = [cw.asarray(host) for host in hosts]
    results = {}
    for name, arity in ARITY.items():
        if reference(name, [host[:1] for host in hosts[:arity]]) is None:
            with refused(TypeError, getattr(cw, name).__name__, dtype):
                getattr(cw, name)(*arrays[:arity])
        else:
            results[name] = getattr(cw, name)(*arrays[:arity])
    failures = {}
    for name, got in download_together(results).items():
        try:
            check(name, got, hosts[: ARITY[name]])
        except AssertionError as error:
            failures[name] = error
    assert not failures, "\n".join(f"{name}: {error}" for name, error in failures.items())


@pytest.mark.parametrize("name", [name for name, arity in ARITY.items() if arity == 2])
def test_each_pair_of_types_gives_numpys_type(name):
    hosts = [np.ones(1, dtype) for dtype in DTYPES if dtype != "bfloat16"]
    arrays = [cw.asarray(host) for host in hosts]

    def result_type(function, x, y):
        try:
            return function(x, y).dtype.name
        except TypeError:
            return None

    def table(function, operands):
        others = [*operands, True, 3, 3.0, np.int16(3), np.float32(3)]
        return [[result_type(function, x, y) for y in others] for x in operands]

    assert table(getattr(cw, name), arrays) == table(numpys(name), hosts)


@pytest.mark.parametrize(
    "pair",
    [
        ("int8", "uint8"),
        ("int64", "uint64"),
        ("uint32", "float32"),
        ("bool", "float16"),
        ("float16", "float64"),
    ],
)
def test_mixed_types_give_numpys_values(pair):
    hosts = edge_pairs(*pair)
    names = ["add", "multiply", "divide", "less", "equal", "greater_equal", "logical_and"]
    results = download_together({name: getattr(cw, name)(*map(cw.asarray, hosts)) for name in names})
    for name, got in results.items():
        same(got, numpys(name)(*hosts))


@pytest.mark.parametrize("source", DTYPES)
def test_each_cast_agrees_with_numpy(source):
    host = edge_values(source)
    array = cw.asarray(host)
    # Integers are widened again, which loses nothing, so that they share one kernel.
    widest = {target: "int64" if target in INTEGERS else "float64" for target in DTYPES}
    results = download_together({target: array.astype(target).astype(widest[target]) for target in DTYPES})
    for target, got in results.items():
        defined = np.ones(host.shape, bool)
        if source in FLOATS and target in INTEGERS:
            limits, whole = np.iinfo(target), np.trunc(host.astype(np.float64))
            defined = (whole >= limits.min) & (whole < limits.max + 1)
        plain = host.astype(np.float32) if source == "bfloat16" else host
        same(got[defined], plain[defined].astype(target).astype(widest[target]))


def test_a_real_that_no_integer_holds_casts_to_the_nearest_and_nan_to_zero():
    assert cw.asarray([np.nan, np.inf, -1e300]).astype(cw.int64).tolist() == [0, 2**63 - 1, -(2**63)]


OPERATORS = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
RELATIONS = ["lt", "le", "eq", "ne", "gt", "ge"]


@pytest.mark.parametrize("other", [3, np.int32(3)])
@pytest.mark.parametrize("reflected", [False, True])
def test_each_operator_takes_a_number_on_either_side(other, reflected):
    host, array = numbered((8,), "int16")

    def results(x):
        operands = (other, x) if reflected else (x, other)
        return {
            name: getattr(operator, f"__{name}__")(*operands) for name in [*OPERATORS, *RELATIONS, "truediv"]
        }

    expected = results(host)
    for name, got in download_together(results(array)).items():
        same(got, expected[name])


def test_each_unary_operator_agrees_with_numpy():
    host = np.array([-3, 0, 5], np.int8)
    functions = [operator.neg, operator.pos, operator.abs, operator.invert]
    for function, got in download_together({each: each(cw.asarray(host)) for each in functions}).items():
        same(got, function(host))


@pytest.mark.parametrize("name", [*OPERATORS, "truediv"])
def test_each_operator_works_in_place_on_a_view(name):
    host, array = numbered((8,), "float32" if name == "truediv" else "int16")
    in_place = getattr(operator, f"__i{name}__")
    view = array[1::2]
    assert in_place(view, 3) is view
    in_place(host[1::2], 3)
    same(array, host)


@pytest.mark.parametrize("exponent", [2, 0.5, -1])
def test_common_exponents_are_exact(exponent):
    host = edge_values("float32")
    same(cw.asarray(host) ** exponent, {2: np.square, 0.5: np.sqrt, -1: np.reciprocal}[exponent](host))


def test_a_python_number_rounds_to_the_arrays_type_first():
    for dtype in ("float16", "float32"):
        host, array = numbered((100,), dtype)
        same(array * 0.1 + 10**20, host * 0.1 + 10**20)
        same(array * 0.1, host * 0.1)


def test_an_integer_that_does_not_fit_is_refused_but_compares():
    host, array = numbered((4,), "uint8")
    for number in (256, -1, 2**70):
        with refused(OverflowError):
            array + number
    same(array < 256, host < 256)
    same(array == -1, host == -1)


def test_where_and_clip_broadcast_and_take_numbers():
    host, array = numbered((3, 4), "float32")
    same(cw.where(array[:, :1] > 4, array, -1), np.where(host[:, :1] > 4, host, -1))
    same(cw.where(array > 4, 1, 2.5), np.where(host > 4, 1, 2.5))
    same(cw.clip(array, 3, array[1]), np.clip(host, 3, host[1]))
    same(array.clip(max=5), host.clip(max=5))
    assert math.isnan(cw.clip(cw.asarray(np.nan), 0, 1).item())


@pytest.mark.parametrize("other", [np.ones(3), np.ones(1), [1, 2, 3], (1, 2, 3)])
def test_host_data_is_no_operand(other):
    _, array = numbered((3,))
    for function in (operator.add, operator.mul, operator.eq, cw.maximum):
        for operands in ((array, other), (other, array)):
            with refused(TypeError, "cutwater.asarray"):
                function(*operands)
    with refused(TypeError, "cutwater.asarray"):
        array += other


def test_other_objects_get_their_own_turn():
    class Other:
        def __radd__(self, array):
            return "mine"

    host, array = numbered((3,))
    assert array + Other() == "mine"
    same(operator.eq(array, None), operator.eq(host, None))
    with pytest.raises(TypeError):
        pow(array, 2, 5)
    if HAS_LONG_DOUBLE:
        with refused(TypeError):
            operator.eq(array, np.clongdouble(1j))
    for bad in (
        lambda: cw.add(array, "1"),
        lambda: cw.add(array),
        lambda: cw.exp(array, 1),
    ):
        with refused(TypeError):
            bad()


def test_a_mismatch_is_raised_on_its_own_line():
    _, array = numbered((2, 3))
    with refused(ValueError, "add", "(2, 3)", "(3, 2)"):
        array + array.T
    with refused(ValueError, "(2, 3)", "(3,)"):
        array[0] += array
    with refused(TypeError, "int32", "float64"):
        array /= 2
