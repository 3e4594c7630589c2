"""Running sums and products along an axis."""

from __future__ import annotations

from .. import _core
from .._base.arguments import array_of, deliver, taken_as
from .._base.types import ArrayLike, DTypeLike, is_inexact
from .._core import Array

# fmt: off
__all__ = [
    "cumprod", "cumproduct", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum",
]
# fmt: on


def _running(
    name: str, a: ArrayLike, axis: int | None, dtype: DTypeLike, out: Array | None, initial: bool
) -> Array:
    array = array_of(a)
    array = taken_as(array if array.ndim else array.reshape(1), dtype, out)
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
