"""Comparisons of whole arrays, and tests of elements that are no ufuncs in NumPy."""

from __future__ import annotations

import math

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, cast, constant, deliver
from .._base.orders import is_column_major
from .._base.types import ArrayLike, Operand, Varied, inexact_type, is_complex
from .._core import Array

# fmt: off
__all__ = [
    "allclose", "array_equal", "array_equiv", "isclose", "iscomplex", "iscomplexobj", "isfortran", "isneginf",
    "isposinf", "isreal", "isrealobj",
]
# fmt: on


def _to_compare(a: Varied, b: Varied) -> tuple[Varied, Varied]:
    """Either may be a reference on the host. A Python number stays one, beside an array."""
    if isinstance(b, Array):
        return a if type(a) in (int, float, complex) else array_of(a, b), b
    first = array_of(a)
    return first, b if type(b) in (int, float, complex) else array_of(b, first)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: Operand = 1e-5, atol: Operand = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`, for each element. Either may be on the host."""
    x, y = _to_compare(a, b)
    if isinstance(y, Array):
        y = cast(y, inexact_type(y.dtype))
    else:
        y = constant(y, _core.result_type(x, y, 1.0), x)
    close: Array = ((abs(x - y) <= atol + rtol * abs(y)) & _core.isfinite(y)) | (x == y)
    return close | ((x != x) & (y != y)) if equal_nan else close


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: Operand = 1e-5, atol: Operand = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether `isclose` holds for all elements, as a 0-d array."""
    return isclose(a, b, rtol, atol, equal_nan).all()


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> Array:
    """Whether the shapes and all elements are equal, as a 0-d array. Either may be on the host."""
    x, y = _to_compare(a1, a2)
    if getattr(x, "shape", ()) != getattr(y, "shape", ()):
        return constant(False, bool, x if isinstance(x, Array) else y)
    same: Array = (x == y) | ((x != x) & (y != y)) if equal_nan else x == y
    return same.all()


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> Array:
    """As `array_equal`, but the shapes need only broadcast."""
    x, y = _to_compare(a1, a2)
    try:
        same: Array = x == y
    except errors.ValueError:
        return constant(False, bool, x)
    return same.all()


def _equals_infinity(name: str, x: ArrayLike, infinity: float, out: Array | None) -> Array:
    if is_complex(array := array_of(x)):
        raise errors.TypeError(f"{name}: a complex infinity has no sign. Take `.real`, or use isinf.")
    return deliver(name, array == infinity, out)


def isneginf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether each element is negative infinity."""
    return _equals_infinity("isneginf", x, -math.inf, out)


def isposinf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether each element is positive infinity."""
    return _equals_infinity("isposinf", x, math.inf, out)


def iscomplex(x: ArrayLike) -> Varied:
    """Whether each element has an imaginary part other than zero."""
    return np.iscomplex(x) if np.isscalar(x) else array_of(x).imag != 0


def isreal(x: ArrayLike) -> Varied:
    """Whether each element's imaginary part is zero."""
    return np.isreal(x) if np.isscalar(x) else array_of(x).imag == 0


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the type is complex."""
    return is_complex(x) if isinstance(x, Array) else np.iscomplexobj(x)


def isrealobj(x: ArrayLike) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)


def isfortran(a: Array) -> bool:
    """Whether the array is column-major with no gaps, and not also row-major."""
    return is_column_major(a) and not a.is_contiguous
