"""Means, variances and standard deviations over axes."""

from __future__ import annotations

from .. import _core, errors
from .._base.arguments import array_of, cast, deliver, taken_as
from .._base.types import ArrayLike, Axes, DTypeLike, inexact_type, is_complex
from .._core import Array

__all__ = ["mean", "nanmean", "nanstd", "nanvar", "std", "var"]


def _for_moments(a: ArrayLike, dtype: DTypeLike, out: Array | None) -> Array:
    """A real `dtype` gives complex elements their precision."""
    array = array_of(a)
    if dtype is not None and is_complex(array) and not is_complex(_core.dtype(dtype)):
        return cast(array, _core.result_type(dtype, 1j))
    return taken_as(array, dtype, out)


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
    array = taken_as(a, dtype, out)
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
        "nanmean", cast(_core.nanmean(taken_as(a, dtype, out), axis, bool(keepdims)), dtype), out, "unsafe"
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
