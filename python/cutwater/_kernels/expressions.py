"""The values of a kernel that is written in Python, as pieces of C++, and their arithmetic.

Types combine as in C: the later in `_RANKS` wins. Python's `int` ranks as int32 and its `float` as float32.
Any object that is not a `Number` or a `View` is known while the kernel is translated.
"""

from __future__ import annotations

import ast
import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import errors
from .._base.types import FLOAT32, FLOAT64, INT64, DType, Varied
from .parameters import cpp_name

_RANKS = [np.dtype(each) for each in "?bBhHiIqQfd"]
BOOL, INT32, UINT32 = (np.dtype(each) for each in "?iI")


@dataclass(frozen=True)
class Number:
    code: str
    dtype: DType


@dataclass(frozen=True)
class View:
    """`code` is a pointer. The strides count elements."""

    code: str
    dtype: DType
    shape: tuple[Number, ...]
    strides: tuple[str, ...]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Number:
        return Number(f"({' * '.join(each.code for each in self.shape) or 1})", INT64)

    def __getitem__(self, key: Varied) -> View | Number:
        indices = key if isinstance(key, tuple) else (key,)
        if len(indices) > self.ndim or any(type_of(each).kind not in "iu" for each in indices):
            raise errors.IndexError(f"An array of {self.ndim} axes takes at most that many integers.")
        terms = (
            f"{as_type(each, INT64)} * {step}" for each, step in zip(indices, self.strides, strict=False)
        )
        place, count = f"({' + '.join([self.code, *terms])})", len(indices)
        if count == self.ndim:
            return Number(f"(*{place})", self.dtype)
        return View(place, self.dtype, self.shape[count:], self.strides[count:])


def checked_type(dtype: DType) -> DType:
    if dtype not in _RANKS:
        raise errors.TypeError(f"A kernel in Python cannot compute with {dtype}. Write it as a RawKernel.")
    return dtype


def type_of(value: Varied) -> DType:
    if isinstance(value, Number | np.generic):
        return checked_type(value.dtype)
    if isinstance(value, int):
        return BOOL if isinstance(value, bool) else INT32 if abs(value) < 2**31 else np.asarray(value).dtype
    if isinstance(value, float):
        return FLOAT32
    raise errors.TypeError(f"A kernel in Python wants a real number here, got a {type(value).__name__}.")


def common_type(*values: Varied) -> DType:
    return max(map(type_of, values), key=_RANKS.index)


def as_type(value: Varied, dtype: DType) -> str:
    if isinstance(value, Number):
        code = value.code
    elif type_of(value).kind == "f":
        code = f"__longlong_as_double({np.float64(value).view(np.uint64)}ull)"
    else:
        code = f"{int(value) % 2**64}ull" if value >= 0 else f"(-1ll - {-1 - int(value)}ll)"
    return f"static_cast<{cpp_name(checked_type(dtype))}>({code})"


def _operation(pattern: str, least: DType = BOOL, result: DType | None = None) -> Callable[..., Number]:
    """The operands take their common type, or `least` if they are of a lower kind."""

    def apply(*values: Varied) -> Number:
        if len(values) != pattern.count("{}"):
            raise errors.TypeError(f"It takes {pattern.count('{}')} operands, got {len(values)}.")
        dtype = common_type(*values)
        if "buif".index(dtype.kind) < {"b": 0, "i": 1, "f": 3}[least.kind]:
            dtype = least
        code = pattern.format(*(as_type(each, dtype) for each in values))
        given = dtype if result is None else result
        return Number(as_type(Number(code, given), given), given)

    return apply


def _of_all(pattern: str) -> Callable[..., Varied]:
    return lambda *values: functools.reduce(_operation(pattern), values)


_WITH_ONE_OPERAND = (
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p sqrt"
    " rsqrt cbrt floor ceil trunc rint fabs erf erfc lgamma"
)

# By the names that `math` and the ufuncs have, where `arcsin` is `asin`.
FUNCTIONS: dict[str, Callable[..., Varied]] = {
    **{name: _operation(name + "({})", FLOAT64) for name in _WITH_ONE_OPERAND.split()},
    **{name: _operation(name + "({}, {})", FLOAT64) for name in ("atan2", "hypot", "copysign", "fmod")},
    **{name: _operation(name + "({})", FLOAT64, BOOL) for name in ("isnan", "isinf", "isfinite")},
    **dict.fromkeys(("abs", "absolute"), _operation("_absolute({})")),
    **dict.fromkeys(("pow", "power"), _operation("_power({}, {})", INT32)),
    **dict.fromkeys(("min", "minimum"), _of_all("_minimum({}, {})")),
    **dict.fromkeys(("max", "maximum"), _of_all("_maximum({}, {})")),
}

# For each of Python's operators: what it does to known values, and to the others.
_OPERATORS: dict[type[ast.AST], tuple[Callable[..., Varied], Callable[..., Varied]]] = {
    ast.Add: (operator.add, _operation("{} + {}", INT32)),
    ast.Sub: (operator.sub, _operation("{} - {}", INT32)),
    ast.Mult: (operator.mul, _operation("{} * {}", INT32)),
    ast.Div: (operator.truediv, _operation("{} / {}", FLOAT64)),
    ast.FloorDiv: (operator.floordiv, _operation("_floor_divide({}, {})", INT32)),
    ast.Mod: (operator.mod, _operation("_remainder({}, {})", INT32)),
    ast.Pow: (operator.pow, FUNCTIONS["pow"]),
    ast.LShift: (operator.lshift, _operation("{} << {}")),
    ast.RShift: (operator.rshift, _operation("{} >> {}")),
    ast.BitOr: (operator.or_, _operation("{} | {}")),
    ast.BitAnd: (operator.and_, _operation("{} & {}")),
    ast.BitXor: (operator.xor, _operation("{} ^ {}")),
    ast.Invert: (operator.invert, lambda x: _operation("!{}" if x.dtype == BOOL else "~{}")(x)),
    ast.USub: (operator.neg, _operation("-{}", INT32)),
    ast.UAdd: (operator.pos, _operation("{}")),
    ast.Not: (operator.not_, _operation("!{}", result=BOOL)),
    ast.Eq: (operator.eq, _operation("{} == {}", result=BOOL)),
    ast.NotEq: (operator.ne, _operation("{} != {}", result=BOOL)),
    ast.Lt: (operator.lt, _operation("{} < {}", result=BOOL)),
    ast.LtE: (operator.le, _operation("{} <= {}", result=BOOL)),
    ast.Gt: (operator.gt, _operation("{} > {}", result=BOOL)),
    ast.GtE: (operator.ge, _operation("{} >= {}", result=BOOL)),
}


def is_known(*values: Varied) -> bool:
    return not any(isinstance(each, Number | View) for each in values)


def operate(node: ast.AST, *values: Varied) -> Varied:
    if type(node) not in _OPERATORS:
        raise errors.TypeError("A kernel in Python has only the operators of numbers.")
    return _OPERATORS[type(node)][0 if is_known(*values) else 1](*values)


def choose(test: Varied, then: Varied, otherwise: Varied) -> Varied:
    if is_known(test):
        return then if test else otherwise
    dtype = common_type(then, otherwise)
    return Number(f"({as_type(test, BOOL)} ? {as_type(then, dtype)} : {as_type(otherwise, dtype)})", dtype)


def call_mathematics(function: Varied, *values: Varied) -> Varied:
    """A type of numbers, a ufunc, or a function of `math` or the built-ins."""
    name = getattr(function, "__name__", repr(function))
    if function is len:
        return values[0].shape[0] if isinstance(values[0], View) else len(values[0])
    if isinstance(function, type):
        dtype = {int: INT32, float: FLOAT32}.get(function) or np.dtype(function)
        return _operation("{}", result=dtype)(*values) if not is_known(*values) else dtype.type(*values)
    if name == "where":
        return choose(*values)
    if (found := FUNCTIONS.get(name.replace("arc", "a"))) is None:
        raise errors.TypeError(f"A kernel in Python cannot call {name}. Write it as a RawKernel.")
    result = found(*values)
    is_whole = function in (math.floor, math.ceil, math.trunc)
    return Number(as_type(result, INT64), INT64) if is_whole else result
