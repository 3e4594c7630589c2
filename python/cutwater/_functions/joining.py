"""Arrays joined, repeated, and with elements put in or taken out."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from .. import _core, errors
from .._base.arguments import (
    array_of,
    arrays_of,
    axes_of,
    axis_of,
    cast,
    constant,
    counting,
    deliver,
    expect_array,
    expect_cast,
    host_of,
    integers,
    one_of,
    part,
)
from .._base.modules import warn
from .._base.types import ArrayLike, Axes, DTypeLike, Shape, Varied, kind
from .._core import Array
from .views import atleast_1d, atleast_2d, atleast_3d, ravel

# fmt: off
__all__ = [
    "append", "block", "column_stack", "concat", "concatenate", "delete", "dstack", "hstack", "insert",
    "repeat", "resize", "roll", "row_stack", "stack", "tile", "trim_zeros", "vstack",
]
# fmt: on


def _parts(
    name: str, given: Iterable[ArrayLike], out: Array | None, dtype: DTypeLike, casting: str
) -> list[Array]:
    if out is not None and dtype is not None:
        raise errors.TypeError(f"{name}: give `out` or `dtype`, and not both.")
    parts = arrays_of(
        expect_array(name, each) if isinstance(each, np.ndarray) and each.ndim else each for each in given
    )
    if dtype is None and out is None and casting == "same_kind":
        return parts
    wanted = _core.result_type(*parts) if dtype is None else _core.dtype(dtype)
    if out is not None:
        wanted = expect_array(f"{name}: `out`", out).dtype
    for each in parts:
        expect_cast(name, each.dtype, "the result" if out is None else "`out`", wanted, casting)
    return [cast(each, wanted) for each in parts]


def concatenate(
    arrays: Iterable[ArrayLike],
    axis: int | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> Array:
    """Joins arrays along an axis, or flattened if it is None."""
    return deliver("concat", _core.concat(_parts("concat", arrays, out, dtype, casting), axis), out)


concat = concatenate


def stack(
    arrays: Iterable[ArrayLike],
    axis: int = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> Array:
    """Joins arrays of one shape along a new axis."""
    return deliver("stack", _core.stack(_parts("stack", arrays, out, dtype, casting), axis), out)


def vstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None, casting: str = "same_kind") -> Array:
    """Joins along the first axis. A vector is a row."""
    return concatenate(map(atleast_2d, arrays_of(tup)), 0, dtype=dtype, casting=casting)


def row_stack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None, casting: str = "same_kind") -> Array:
    """A deprecated name for `vstack`."""
    warn("`row_stack` is deprecated, as in NumPy. Use `vstack`.", DeprecationWarning)
    return vstack(tup, dtype=dtype, casting=casting)


def hstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None, casting: str = "same_kind") -> Array:
    """Joins along the second axis, or the only one."""
    parts = [atleast_1d(each) for each in arrays_of(tup)]
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1, dtype=dtype, casting=casting)


def dstack(tup: Iterable[ArrayLike]) -> Array:
    """Joins along the third axis. A matrix is a layer."""
    return concatenate(map(atleast_3d, arrays_of(tup)), 2)


def column_stack(tup: Iterable[ArrayLike]) -> Array:
    """Joins along the second axis. A vector is a column."""
    return concatenate((each.reshape(each.size, 1) if each.ndim < 2 else each for each in arrays_of(tup)), 1)


def block(arrays: Varied) -> Array:
    """Joins nested lists of arrays: the innermost along the last axis, the next along the one before."""

    def depth_of(item: Varied) -> int:
        if not isinstance(item, list):
            return 0
        if len(depths := {depth_of(each) for each in item}) != 1:
            raise errors.ValueError("block: a list is empty, or its items are nested to different depths.")
        return depths.pop() + 1

    def joined(item: Varied, depth: int) -> Array:
        if depth == 0:
            return array_of(item)
        parts = arrays_of(joined(each, depth - 1) if depth > 1 else each for each in item)
        rank = max(depth, *(each.ndim for each in parts))
        return concatenate((each[(*[None] * (rank - each.ndim), ...)] for each in parts), -depth)

    return _core.copy(joined(arrays, depth_of(arrays)))


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with `values` joined to its end along the axis, or flattened if it is None."""
    return concatenate(arrays_of([arr, values]), axis)


def roll(a: ArrayLike, shift: Varied, axis: Axes = None) -> Array:
    """Moves elements along the axes, or through the flattened array, and round at the ends."""
    array = array_of(a)
    whole_turns = max(array.size, 1)  # Along any axis, so a shift may have any size.
    if type(shift) is int:
        return _core.roll(array, shift % whole_turns, axis)
    if type(shift) is tuple and axis is not None:
        whole = [each % whole_turns for each in shift if type(each) is int]
        if len(whole) == len(shift):
            return _core.roll(array, whole, axis)
    given = np.array(shift.tolist() if isinstance(shift, Array) else shift, object, ndmin=1)
    try:
        shifts = [int(each) % whole_turns for each in given]
    except (TypeError, ValueError) as error:
        raise (errors.TypeError if isinstance(error, TypeError) and given.ndim == 1 else errors.ValueError)(
            f"roll: a shift must be an integer, got {shift!r}."
        ) from None
    return _core.roll(array, sum(shifts) if axis is None else shifts, axis)


def tile(A: ArrayLike, reps: Shape) -> Array:
    """The array repeated `reps` times along each axis."""
    return _core.tile(array_of(A), integers("tile: a count", reps))


def repeat(a: ArrayLike, repeats: Varied, axis: int | None = None) -> Array:
    """Each element `repeats` times in a row, along an axis or flattened. Several counts need a wait."""
    array = array_of(a)
    if not isinstance(repeats, Array | int):
        if np.ndim(repeats) > 1:
            raise errors.ValueError("repeat: `repeats` is nested too deep. Give a number or a vector.")
        counts = integers("repeat: `repeats`", repeats)
        repeats = counts[0] if len(counts) == 1 else array_of(np.array(counts, np.int64), array)
    return _core.repeat(array, repeats, axis)


def resize(a: ArrayLike, new_shape: Shape) -> Array:
    """The elements in a new shape, repeated or cut short to fill it."""
    vector, shape = ravel(a), integers("resize: a length", new_shape)
    if vector.size == 0 or min(shape, default=0) < 0:
        return constant(0, vector.dtype, vector, shape)
    return vector[counting(math.prod(shape), vector) % vector.size].reshape(shape)


def _along(name: str, arr: ArrayLike, axis: int | None) -> tuple[Array, int]:
    array = array_of(arr)
    return (ravel(array), 0) if axis is None else (array, axis_of(name, axis, array.ndim))


def delete(arr: ArrayLike, indices: Varied, axis: int | None = None) -> Array:
    """A copy without some positions along the axis: an integer, a slice, an array of them, or a mask."""
    array, axis = _along("delete", arr, axis)
    length = array.shape[axis]
    if isinstance(indices, int | np.integer) and not isinstance(indices, bool):
        if not -length <= indices < length:
            raise errors.IndexError(f"delete: the index {indices} is out of range for a length of {length}.")
        position = indices % length
        return _core.concat(
            [part(array, axis, slice(position)), part(array, axis, slice(position + 1, None))], axis
        )
    if not isinstance(indices, slice):
        indices = array_of(indices, array)
        if kind(indices) == "b" and indices.shape != (length,):
            raise errors.ValueError(
                f"delete: a mask of shape {indices.shape} does not fit a length of {length}."
            )
    stays = constant(True, bool, array, length)
    if isinstance(indices, slice) or indices.size:
        stays[indices] = False
    return _core.take(array, _core.nonzero(stays)[0], axis)


def insert(arr: ArrayLike, obj: Varied, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with `values` before the given positions along the axis."""
    array, axis = _along("insert", arr, axis)
    length = array.shape[axis]
    given = np.arange(length + 1)[:-1][obj] if isinstance(obj, slice) else host_of(obj)
    places = np.atleast_1d(np.flatnonzero(given) if given.dtype == bool else given).astype(np.int64)
    if places.ndim != 1 or (abs(places) > length).any():
        raise errors.IndexError(
            f"insert: the positions must be a vector, and lie within a length of {length}."
        )
    places = np.where(places < 0, places + length, places)
    new = cast(array_of(values, array), array.dtype)
    new = new[(*[None] * (array.ndim - new.ndim), ...)]
    if places.size == 1:
        new = _core.moveaxis(new, 0, axis) if given.ndim == 0 else new
        places = places.repeat(new.shape[axis])
    shape = (*array.shape[:axis], places.size, *array.shape[axis + 1 :])
    joined = _core.concat([array, _core.broadcast_to(new, shape)], axis)
    return _core.take(joined, np.insert(np.arange(length), places, length + np.arange(places.size)), axis)


def trim_zeros(filt: ArrayLike, trim: str = "fb", axis: Axes = None) -> Array:
    """A view without the zeros at the 'f'ront, the 'b'ack or both. Waits."""
    array, ends = array_of(filt), trim.lower()
    one_of("trim_zeros: `trim`", ends, ("fb", "bf", "f", "b"))
    nonzero = array != 0
    for each in axes_of("trim_zeros", axis, array.ndim):
        others = [other for other in range(array.ndim) if other != each]
        (used,) = _core.nonzero(nonzero.any(others))
        start, end = (int(used[0]), int(used[-1]) + 1) if used.size else (array.shape[each], 0)
        array = part(array, each, slice(start if "f" in ends else None, end if "b" in ends else None))
    return array
