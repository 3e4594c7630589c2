"""Totals and extremes over axes."""

from __future__ import annotations

import math
from collections.abc import Callable

from .. import _core, errors
from .._base.arguments import array_of, cast, complex_of, deliver, taken_as, widened_for
from .._base.types import ArrayLike, Axes, DTypeLike, Operand, is_complex, is_inexact
from .._core import Array
from .._ufuncs import table

# fmt: off
__all__ = [
    "all", "alltrue", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "max", "min", "nanargmax",
    "nanargmin", "nanmax", "nanmin", "nanprod", "nansum", "prod", "product", "ptp", "sometrue", "sum",
]
# fmt: on

_Reduce = Callable[[Array, Axes, bool], Array]


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Array | bool = True,
) -> Array:
    """The sum over the axes. Bool and integers add up in 64 bits by default."""
    if initial is not None or where is not True:
        return table.add.reduce(a, axis, dtype, out, keepdims, initial, where)
    if type(a) is Array and out is None and dtype is None:
        return _core.sum(a, axis, bool(keepdims), None)
    return deliver("sum", _core.sum(taken_as(a, dtype, out), axis, bool(keepdims), dtype), out)


def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Array | bool = True,
) -> Array:
    """The product over the axes. Bool and integers use 64 bits by default."""
    if initial is not None or where is not True:
        return table.multiply.reduce(a, axis, dtype, out, keepdims, initial, where)
    return deliver("prod", _core.prod(taken_as(a, dtype, out), axis, bool(keepdims), dtype), out)


product = prod


def nansum(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """As `sum`, leaving NaN out."""
    array = widened_for(out, array_of(a)) if dtype is None else array_of(a)
    return deliver("nansum", _core.nansum(array, axis, bool(keepdims), dtype), out)


def nanprod(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """As `prod`, leaving NaN out."""
    array = widened_for(out, array_of(a)) if dtype is None else array_of(a)
    return deliver("nanprod", _core.nanprod(array, axis, bool(keepdims), dtype), out)


def _complex_extreme(reduce: _Reduce, array: Array, axis: Axes) -> tuple[Array, Array]:
    """Its real and imaginary parts, with the axes kept. The real parts decide first."""
    real = _core.where(_core.isnan(array), math.nan, array.real)
    first = reduce(real, axis, True)
    loser = -math.inf if reduce in (_core.max, _core.nanmax) else math.inf
    return first, _core.where(
        _core.isnan(first), first, reduce(_core.where(real == first, array.imag, loser), axis, True)
    )


def _extreme(
    name: str, reduce: _Reduce, a: ArrayLike, axis: Axes, out: Array | None, keepdims: bool
) -> Array:
    array = array_of(a)
    if array.dtype.kind != "c":
        return deliver(name, reduce(array, axis, bool(keepdims)), out)
    result = complex_of(*_complex_extreme(reduce, array, axis))
    return deliver(name, result if keepdims else _core.squeeze(result, axis), out)


def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Array | bool = True,
) -> Array:
    """The greatest element over the axes. NaN wins."""
    if initial is not None or where is not True:
        return table.maximum.reduce(a, axis, None, out, keepdims, initial, where)
    return _extreme("max", _core.max, a, axis, out, keepdims)


def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Array | bool = True,
) -> Array:
    """The least element over the axes. NaN wins."""
    if initial is not None or where is not True:
        return table.minimum.reduce(a, axis, None, out, keepdims, initial, where)
    return _extreme("min", _core.min, a, axis, out, keepdims)


amax = max
amin = min


def nanmax(a: ArrayLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """As `max`, leaving NaN out unless nothing else is there."""
    return _extreme("nanmax", _core.nanmax, a, axis, out, keepdims)


def nanmin(a: ArrayLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """As `min`, leaving NaN out unless nothing else is there."""
    return _extreme("nanmin", _core.nanmin, a, axis, out, keepdims)


def ptp(a: ArrayLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The greatest element less the least, over the axes."""
    array = widened_for(out, array_of(a))
    return deliver("ptp", max(array, axis, keepdims=keepdims) - min(array, axis, keepdims=keepdims), out)


def _position(
    name: str, array: Array, axis: Axes, dtype: DTypeLike, out: Array | None, keepdims: bool
) -> Array:
    is_max, skips_nan = name.endswith("max"), name.startswith("nan")
    if isinstance(dtype, Array):  # NumPy has `out` in this place.
        dtype, out = None, dtype
    if skips_nan and is_inexact(array):
        missing = _core.isnan(array)
        if array.size and missing.all(axis).any():
            raise errors.ValueError(
                f"{name}: a slice holds only NaN, so it has no such position. Leave it out."
            )
        array = _core.where(missing, -math.inf if is_max else math.inf, array)
    if is_complex(array):
        real, imag = _complex_extreme(_core.max if is_max else _core.min, array, axis)
        array, is_max = _core.isnan(array) | ((array.real == real) & (array.imag == imag)), True
    return deliver(
        name, cast((_core.argmax if is_max else _core.argmin)(array, axis, bool(keepdims)), dtype), out
    )


def argmax(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The position of the first greatest element or NaN, row-major over the axes."""
    return _position("argmax", array_of(a), axis, dtype, out, keepdims)


def argmin(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The position of the first least element or NaN, row-major over the axes."""
    return _position("argmin", array_of(a), axis, dtype, out, keepdims)


def nanargmax(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """As `argmax`, leaving NaN out. Waits, to refuse a slice that has nothing else."""
    return _position("nanargmax", array_of(a), axis, dtype, out, keepdims)


def nanargmin(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """As `argmin`, leaving NaN out. Waits, to refuse a slice that has nothing else."""
    return _position("nanargmin", array_of(a), axis, dtype, out, keepdims)


def any(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | bool = True,
) -> Array:
    """Whether any element over the axes is nonzero."""
    array = array_of(a) if where is True else _core.logical_and(array_of(a), where)
    return deliver("any", _core.any(array, axis, bool(keepdims)), out)


def all(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | bool = True,
) -> Array:
    """Whether every element over the axes is nonzero."""
    array = array_of(a) if where is True else _core.logical_or(array_of(a), _core.logical_not(where))
    return deliver("all", _core.all(array, axis, bool(keepdims)), out)


alltrue = all
sometrue = any


def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements over the axes are nonzero."""
    return _core.sum(cast(array_of(a), bool), axis, bool(keepdims), None)
