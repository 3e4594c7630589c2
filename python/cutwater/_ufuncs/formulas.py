"""The element-wise functions that are written with others. Operands arrive as arrays of the loop's types."""

import math
from collections.abc import Callable

import numpy as np

from .. import _core
from .._base.arguments import cast
from .._base.types import FLOAT32, DType, DTypeLike, is_complex, kind
from .._core import Array, isnan, where


def _wide(dtype: DType) -> DType:
    """Half types are computed as float32."""
    return FLOAT32 if kind(dtype) == "f" and dtype.itemsize == 2 else dtype


def in_kernel(name: str, result: DTypeLike = None) -> Callable[..., Array]:
    """A function of kernels/functions/numpy.cuh. By default its result has its first operand's type."""

    def call(*operands: Array) -> Array:
        types = [_wide(each.dtype) for each in operands]
        return _core.call_built_in("numpy", name, operands, types, result or types[0])

    return call


def complex_less(x: Array, y: Array, or_equal: bool = False) -> Array:
    """NumPy orders complex numbers by their real parts, and then by their imaginary ones."""
    by_imag = x.imag <= y.imag if or_equal else x.imag < y.imag
    return ((x.real < y.real) & ~isnan(x.imag) & ~isnan(y.imag)) | ((x.real == y.real) & by_imag)


def _at_most(x: Array, y: Array) -> Array:
    return complex_less(x, y, or_equal=True) if is_complex(x) else x <= y


def complex_maximum(x: Array, y: Array) -> Array:
    return where(isnan(x) | _at_most(y, x), x, y)


def complex_minimum(x: Array, y: Array) -> Array:
    return where(isnan(x) | _at_most(x, y), x, y)


def fmax(x: Array, y: Array) -> Array:
    return where(isnan(y) | _at_most(y, x), x, y)


def fmin(x: Array, y: Array) -> Array:
    return where(isnan(y) | _at_most(x, y), x, y)


def scaled_by(factor: float) -> Callable[[Array], Array]:
    return lambda x: cast(x, _wide(x.dtype)) * factor


def heaviside(x: Array, at_zero: Array) -> Array:
    return where(x == 0, at_zero, where(isnan(x), x, cast(x > 0, x.dtype)))


def logaddexp2(x: Array, y: Array) -> Array:
    x, y = cast(x, _wide(x.dtype)), cast(y, _wide(y.dtype))
    return where(x == y, x + 1, _core.maximum(x, y) + _core.log1p(2 ** -abs(x - y)) / math.log(2))


def lcm(x: Array, y: Array) -> Array:
    return abs(x) // in_kernel("gcd")(x, y) * abs(y)


def modf(x: Array) -> tuple[Array, Array]:
    whole = _core.trunc(x)
    return _core.copysign(where(_core.isinf(x), 0, x - whole), x), whole


def frexp(x: Array) -> tuple[Array, Array]:
    return in_kernel("mantissa")(x), in_kernel("exponent", np.int32)(x)


def ldexp(x: Array, exponent: Array) -> Array:
    return in_kernel("ldexp")(x, cast(exponent, np.int64))


def divmod(x: Array, y: Array) -> tuple[Array, Array]:
    return x // y, x % y


def conjugate(x: Array) -> Array:
    """NumPy has no loop for bools, so they become int8."""
    result: Array = _core.conj(x)
    return _core.astype(result, np.int8) if result.dtype.kind == "b" else result
