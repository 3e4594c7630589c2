"""Evenly spaced numbers, and grids of them. They take no memory inside an expression."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Literal, overload

import numpy as np

from .. import _core, errors
from .._base.arguments import along, array_of, arrays_of, cast, counting, integer, integers, one_of
from .._base.types import (
    FLOAT64,
    ArrayLike,
    DeviceLike,
    DTypeLike,
    Operand,
    StreamLike,
    Varied,
    inexact_type,
    kind,
)
from .._core import Array
from .creation import empty
from .views import broadcast_arrays

# fmt: off
__all__ = [
    "arange", "c_", "fromfunction", "geomspace", "indices", "linspace", "logspace", "meshgrid", "mgrid",
    "ogrid", "r_",
]
# fmt: on


def arange(
    start: Operand,
    stop: Operand | None = None,
    step: Operand | None = 1,
    dtype: DTypeLike = None,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """`start`, `start + step` and so on, short of `stop`. A lone number is `stop`."""
    if stop is None:
        start, stop = 0, start
    values = _core.arange(start, stop, 1 if step is None else step, dtype, device, stream)
    if dtype is not None and values.size > 2 and kind(values) == "b":
        raise errors.TypeError(f"arange: there are only two bools, not {values.size}. Count in integers.")
    return values


def _between_arrays(start: ArrayLike, stop: ArrayLike, num: int, steps: int) -> tuple[Array, Array]:
    ends: list[Varied] = [each if np.isscalar(each) else array_of(each) for each in (start, stop)]
    dtype = inexact_type(_core.result_type(*ends, 1.0))
    first, last = (cast(each, dtype) for each in arrays_of([start, stop]))
    span = last - first
    position = along(counting(num, span), 0, span.ndim + 1)
    step = span / steps if steps > 0 else span * math.nan
    values = first + cast(position, dtype) * (step if steps > 0 else span)
    return _core.where(position == steps, last, values) if 0 < steps < num else values, step


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    *,
    retstep: Literal[True],
    dtype: DTypeLike = None,
    axis: int = 0,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> tuple[Array, Varied]: ...
def linspace(
    start: Varied,
    stop: Varied,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array | tuple[Array, Varied]:
    """`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint`.

    Ends that are arrays broadcast, and the values run along `axis`. With `retstep`, the spacing comes too.
    """
    if (num := integer("linspace: `num`", num)) < 0:
        raise errors.ValueError(f"linspace: `num` is {num}. Ask for 0 or more.")
    steps = num - 1 if endpoint else num
    if np.ndim(start) == np.ndim(stop) == 0:
        ends = [each.item() if isinstance(each, Array) else each for each in (start, stop)]
        values = _core.linspace(ends[0], ends[1], num, bool(endpoint), dtype, device, stream)
        return (values, (ends[1] - ends[0]) / steps if steps > 0 else math.nan) if retstep else values
    values, step = _between_arrays(start, stop, num, steps)
    values = _core.moveaxis(values, 0, axis)
    if dtype is not None:
        values = cast(_core.floor(values) if kind(_core.dtype(dtype)) in "iu" else values, dtype)
    return (values, step if steps > 0 else math.nan) if retstep else values


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: Varied = 10.0,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> Array:
    """`base` to the powers that `linspace` gives."""
    if np.ndim(base) == 0:
        return cast(base ** linspace(start, stop, num, endpoint, axis=axis), dtype)
    first, last, bases = broadcast_arrays(start, stop, base)
    return cast(_core.moveaxis(bases ** linspace(first, last, num, endpoint), 0, axis), dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> Array:
    """`num` values from `start` to `stop`, each a fixed multiple of the one before."""
    first, last = (cast(each, _core.result_type(each, FLOAT64)) for each in arrays_of([start, stop]))
    if ((first == 0) | (last == 0)).any():
        raise errors.ValueError("geomspace: an end is zero, which no multiple reaches or leaves.")
    sign = first / abs(first)
    span = _core.log10(last / sign) - _core.log10(abs(first))  # The ends' ratio may overflow.
    share = along(linspace(0, 1, num, endpoint, device=first.device), 0, span.ndim + 1)
    values = sign * 10 ** (_core.log10(abs(first)) + share * span)
    values = _core.where(share == 0, first, _core.where(share == 1, last, values))
    return cast(_core.moveaxis(values, 0, axis), dtype)


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """Each vector repeated over the grid that they span. The grids take no memory unless they are written."""
    one_of("meshgrid: `indexing`", indexing, ("xy", "ij"))
    axes = list(range(len(xi)))
    if indexing == "xy" and len(xi) > 1:
        axes[:2] = 1, 0
    grids = [along(vector, axis, len(xi)) for vector, axis in zip(arrays_of(xi), axes, strict=True)]
    if not sparse:
        shape = [grids[axis].size for axis in axes]
        grids = [_core.broadcast_to(grid, shape) for grid in grids]
    return tuple(map(_core.copy, grids) if copy else grids)


def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Varied:
    """Each axis's index at every point of the shape, stacked; or if `sparse`, as a tuple that broadcasts."""
    vectors = [arange(length, dtype=dtype) for length in integers("indices: a length", dimensions)]
    grids = meshgrid(*vectors, copy=False, sparse=sparse, indexing="ij")
    return grids if sparse else _core.stack(grids, 0) if grids else empty(0, dtype)


def fromfunction(
    function: Callable[..., Varied], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Varied
) -> Varied:
    """The function of each axis's index, which it is given as arrays."""
    return function(*indices(shape, dtype), **kwargs)


def _points(bounds: object, axis: int = 0, ndim: int = 1) -> Array:
    """Along one of `ndim` axes. As in NumPy, ends that are arrays broadcast with that."""
    if not isinstance(bounds, slice):
        raise errors.TypeError("An axis of a grid is `start:stop:step`, or `start:stop:5j` for five points.")
    start = 0 if bounds.start is None else bounds.start
    if not isinstance(bounds.step, complex | np.complexfloating):
        return along(arange(start, bounds.stop, bounds.step), axis, ndim)
    count = int(abs(complex(bounds.step)))
    if np.ndim(start) == np.ndim(bounds.stop) == 0:
        return along(linspace(start, bounds.stop, count), axis, ndim)
    first, last = arrays_of([start, bounds.stop])
    return along(counting(count, first), axis, ndim) * ((last - first) / max(count - 1, 1)) + first


class _Grid:
    def __init__(self, sparse: bool, doc: str) -> None:
        self.sparse, self.__doc__ = sparse, doc

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Varied:
        if not isinstance(key, tuple):
            return _points(key)
        ndim = len(key)
        if self.sparse:
            grids = [
                _points(bounds)[tuple(slice(None) if each == axis else None for each in range(ndim))]
                for axis, bounds in enumerate(key)
            ]
        else:
            grids = list(broadcast_arrays(*(_points(bounds, axis, ndim) for axis, bounds in enumerate(key))))
        dtype = _core.result_type(np.int64, *grids)
        grids = [cast(grid, dtype) for grid in grids]
        return tuple(grids) if self.sparse else _core.stack(grids, 0)


mgrid = _Grid(False, "Indexed with slices, it gives each axis's coordinates at every point, stacked.")
ogrid = _Grid(
    True, "Indexed with slices, it gives each axis's coordinates, shaped to broadcast with the others."
)


def _settings(text: str) -> list[int]:
    with contextlib.suppress(ValueError):
        if len(numbers := [int(each) for each in text.split(",")]) <= 3:
            return numbers
    raise errors.ValueError(f"r_ and c_ cannot follow {text!r}. Give up to three integers, as in '0,2,0'.")


class _Joiner:
    def __init__(self, axis: int, ndmin: int, own_axis: int, doc: str) -> None:
        self._defaults, self.__doc__ = (axis, ndmin, own_axis), doc

    def __getitem__(self, key: Varied) -> Array:
        items = list(key) if isinstance(key, tuple) else [key]
        settings = _settings(items.pop(0)) if items and isinstance(items[0], str) else []
        axis, ndmin, own_axis = *settings, *self._defaults[len(settings) :]
        items = [_points(item) if isinstance(item, slice) else item for item in items]
        arrays = arrays_of(items)
        typed: list[Varied] = [
            item if np.isscalar(item) else array for item, array in zip(items, arrays, strict=True)
        ]
        dtype = _core.result_type(*typed)
        parts = []
        for array in arrays:
            spare = max(ndmin - array.ndim, 0)
            before = own_axis if own_axis >= 0 else own_axis + spare + 1
            shape = (1,) * min(before, spare) + array.shape + (1,) * (spare - before)
            parts.append(cast(array, dtype).reshape(shape))
        return _core.concat(parts, axis)


r_ = _Joiner(0, 1, -1, "Indexed with arrays, numbers and slices, it joins them along the first axis.")
c_ = _Joiner(-1, 2, 0, "As `r_`, but along the last axis, with vectors as columns.")
