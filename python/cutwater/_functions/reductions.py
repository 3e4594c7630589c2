"""Totals, extremes and moments over axes, and running totals."""

from __future__ import annotations

import math
from collections.abc import Callable

from .. import _core, errors
from .._base.arguments import array_of, cast, complex_of, deliver, widened_for
from .._base.types import ArrayLike, Axes, DTypeLike, Operand, inexact_type, is_complex, is_inexact
from .._core import Array
from .._ufuncs import table

# fmt: off
__all__ = [
    "all", "alltrue", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumproduct",
    "cumsum", "cumulative_prod", "cumulative_sum", "max", "mean", "min", "nanargmax", "nanargmin",
    "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "prod",
    "product", "ptp", "sometrue", "std", "sum", "var",
]
# fmt: on

_Reduce = Callable[[Array, Axes, bool], Array]


def _taken_as(a: ArrayLike, dtype: DTypeLike, out: Array | None) -> Array:
    """The elements as `dtype`, or else as `out` widens them."""
    return widened_for(out, array_of(a)) if dtype is None else cast(array_of(a), dtype)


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
    return deliver("sum", _core.sum(_taken_as(a, dtype, out), axis, bool(keepdims), dtype), out)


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
    return deliver("prod", _core.prod(_taken_as(a, dtype, out), axis, bool(keepdims), dtype), out)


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


def _for_moments(a: ArrayLike, dtype: DTypeLike, out: Array | None) -> Array:
    """A real `dtype` gives complex elements their precision."""
    array = array_of(a)
    if dtype is not None and is_complex(array) and not is_complex(_core.dtype(dtype)):
        return cast(array, _core.result_type(dtype, 1j))
    return _taken_as(array, dtype, out)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Array | bool = True,
) -> Array:
    """The mean over the axes. Bool and integers give float64."""
    array = _taken_as(a, dtype, out)
    if where is True:
        result = _core.mean(array, axis, bool(keepdims))
    else:
        chosen = _core.broadcast_to(array_of(where, array), array.shape)
        result = _core.average(
            _core.where(chosen, array, 0), axis, bool(keepdims), cast(chosen, inexact_type(array.dtype))
        )
    return deliver("mean", cast(result, dtype), out, "unsafe")


def nanmean(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """As `mean`, leaving NaN out."""
    return deliver(
        "nanmean", cast(_core.nanmean(_taken_as(a, dtype, out), axis, bool(keepdims)), dtype), out, "unsafe"
    )


def _spread(
    name: str,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike,
    out: Array | None,
    ddof: float,
    keepdims: bool,
    correction: float,
) -> Array:
    if ddof != 0 and correction != 0:
        raise errors.ValueError("`ddof` is NumPy's name for `correction`. Give one.")
    result = getattr(_core, name)(_for_moments(a, dtype, out), axis, bool(keepdims), ddof + correction)
    return deliver(name, cast(result, dtype), out)


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    """The squared deviations' sum, over their count less `correction` or `ddof`."""
    return _spread("var", a, axis, dtype, out, ddof, keepdims, correction)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    """The square root of `var`."""
    return _spread("std", a, axis, dtype, out, ddof, keepdims, correction)


def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    """As `var`, leaving NaN out."""
    return _spread("nanvar", a, axis, dtype, out, ddof, keepdims, correction)


def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> Array:
    """As `std`, leaving NaN out."""
    return _spread("nanstd", a, axis, dtype, out, ddof, keepdims, correction)


def _running(
    name: str, a: ArrayLike, axis: int | None, dtype: DTypeLike, out: Array | None, initial: bool
) -> Array:
    array = array_of(a)
    array = _taken_as(array if array.ndim else array.reshape(1), dtype, out)
    return deliver(name, getattr(_core, name)(array, axis, dtype, bool(initial)), out, "unsafe")


def cumulative_sum(
    x: ArrayLike,
    /,
    axis: int | None = None,
    *,
    dtype: DTypeLike = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """The running sums along an axis. Bool and integers add up in 64 bits by default."""
    return _running("cumulative_sum", x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    axis: int | None = None,
    *,
    dtype: DTypeLike = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """The running products along an axis. Bool and integers use 64 bits by default."""
    return _running("cumulative_prod", x, axis, dtype, out, include_initial)


def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
    """As `cumulative_sum`, but over the flattened array if there is no axis."""
    return cumulative_sum(array_of(a).reshape(-1) if axis is None else a, axis, dtype=dtype, out=out)


def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None
) -> Array:
    """As `cumulative_prod`, but over the flattened array if there is no axis."""
    return cumulative_prod(array_of(a).reshape(-1) if axis is None else a, axis, dtype=dtype, out=out)


cumproduct = cumprod


def _without_nan(a: ArrayLike, value: int) -> Array:
    array = array_of(a)
    return _core.where(_core.isnan(array), value, array) if is_inexact(array) else array


def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None
) -> Array:
    """As `cumsum`, leaving NaN out."""
    return cumsum(_without_nan(a, 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None
) -> Array:
    """As `cumprod`, leaving NaN out."""
    return cumprod(_without_nan(a, 1), axis, dtype, out)
