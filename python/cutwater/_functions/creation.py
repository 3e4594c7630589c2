"""New arrays that are unset, or filled with one value."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import _core
from .._base.arguments import array_of, integers
from .._base.orders import axis_order, letter_of, restored
from .._base.types import FLOAT64, ArrayLike, DeviceLike, DTypeLike, Order, Shape, StreamLike, Varied
from .._core import Array
from .conversion import asarray, of_class

__all__ = ["empty", "empty_like", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like"]

_Make = Callable[[Shape, DTypeLike, DeviceLike, "StreamLike | None"], Array]


def _in_order(
    make: _Make, shape: Shape, dtype: DTypeLike, order: Order, device: DeviceLike, stream: StreamLike | None
) -> Array:
    dtype = FLOAT64 if dtype is None else dtype
    if order == "C" or letter_of(order, "C") != "F":
        return make(shape, dtype, device, stream)
    return _core.as_new(make(integers("A length", shape)[::-1], dtype, device, stream).T)


def _like(
    make: _Make,
    a: ArrayLike,
    dtype: DTypeLike,
    order: Order,
    shape: Shape | None,
    device: DeviceLike,
    stream: StreamLike | None,
) -> Array:
    model: Varied = a if isinstance(a, Array | np.ndarray) else array_of(a)
    if device is None and stream is None and isinstance(model, Array):
        device = model.device
    lengths = model.shape if shape is None else integers("A length", shape)
    dtype = model.dtype if dtype is None else dtype
    letter = letter_of(order, "K")
    if letter == "A":
        letter = "C" if axis_order(model, "A") is None else "F"
    axes = axis_order(model, letter) if letter == "K" and len(lengths) == model.ndim else None
    if axes is None:
        return _in_order(make, lengths, dtype, letter, device, stream)
    return restored(make([lengths[axis] for axis in axes], dtype, device, stream), axes)


def _filler(value: ArrayLike) -> _Make:
    return lambda shape, dtype, device, stream: _core.full(shape, value, dtype, device, stream)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | complex | np.generic)


def _filled(result: Array, values: ArrayLike) -> Array:
    result[...] = _core.to_device(array_of(values, result), result.device, None)
    return result


def empty(
    shape: Shape,
    dtype: DTypeLike = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An array whose contents are unset, by default of float64."""
    return _in_order(_core.empty, shape, dtype, order, device, stream)


def zeros(
    shape: Shape,
    dtype: DTypeLike = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An array of zeros, by default of float64."""
    return _in_order(_core.zeros, shape, dtype, order, device, stream)


def ones(
    shape: Shape,
    dtype: DTypeLike = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An array of ones, by default of float64."""
    return _in_order(_core.ones, shape, dtype, order, device, stream)


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An array of one value, or of an array broadcast, by default of that value's type."""
    if _is_number(fill_value):
        if dtype is None:
            dtype = _core.full((), fill_value, None, device, stream).dtype
        return _in_order(_filler(fill_value), shape, dtype, order, device, stream)
    if isinstance(fill_value, Array) and device is None and stream is None:
        device = fill_value.device
    values = asarray(fill_value, device=device, stream=stream)
    return _filled(
        empty(shape, values.dtype if dtype is None else dtype, order, device=device, stream=stream), values
    )


def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: bool | None = None,
    shape: Shape | None = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An unset array with the shape, type, layout and device of another."""
    return of_class(prototype, subok, _like(_core.empty, prototype, dtype, order, shape, device, stream))


def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: bool | None = None,
    shape: Shape | None = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """Zeros with the shape, type, layout and device of `a`."""
    return of_class(a, subok, _like(_core.zeros, a, dtype, order, shape, device, stream))


def ones_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: bool | None = None,
    shape: Shape | None = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """Ones with the shape, type, layout and device of `a`."""
    return of_class(a, subok, _like(_core.ones, a, dtype, order, shape, device, stream))


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: bool | None = None,
    shape: Shape | None = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """One value, with the shape, type, layout and device of `a`."""
    if _is_number(fill_value):
        return of_class(a, subok, _like(_filler(fill_value), a, dtype, order, shape, device, stream))
    return _filled(empty_like(a, dtype, order, subok, shape, device=device, stream=stream), fill_value)
