"""Sorting, and searching what is sorted. Every sort is stable, which serves for each of NumPy's kinds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, arrays_of, axis_of, cast, counting, integers, one_of
from .._base.types import ArrayLike, Shape, Varied, is_complex, kind
from .._core import Array

# fmt: off
__all__ = [
    "argpartition", "argsort", "lexsort", "msort", "partition", "searchsorted", "sort", "sort_complex",
]
# fmt: on

_KINDS = (None, "stable", "quicksort", "mergesort", "heapsort")


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """A copy sorted along an axis, or flattened if it is None. It is always stable, with NaN last."""
    one_of("A sort's `kind`", kind, _KINDS)
    return _core.sort(array_of(a), axis, bool(descending))


def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The positions along the axis that `sort` takes its elements from."""
    one_of("A sort's `kind`", kind, _KINDS)
    array = array_of(a)
    return _core.argsort(array if array.ndim else array.reshape(1), axis, bool(descending))


def msort(a: ArrayLike) -> Array:
    """`sort` along the first axis."""
    return sort(a, 0)


def sort_complex(a: ArrayLike) -> Array:
    """`sort` along the last axis, as complex numbers."""
    result = sort(a)
    is_narrow = kind(result) in "iu" and result.itemsize <= 2
    return result if is_complex(result) else cast(result, np.complex64 if is_narrow else np.complex128)


def lexsort(keys: Array | Sequence[ArrayLike], axis: int = -1) -> Array:
    """The positions that sort by the last key, with ties sorted by the one before it, and so on."""
    columns = arrays_of(keys)
    if not columns:
        raise errors.TypeError("lexsort: there is no key. Give at least one.")
    if len({each.shape for each in columns}) != 1:
        raise errors.ValueError("lexsort: the keys differ in shape. They must be equal.")
    if columns[0].ndim == 0:
        return counting(1, columns[0]).reshape(())
    order = argsort(columns[0], axis)
    for column in columns[1:]:
        order = _core.take_along_axis(order, argsort(_core.take_along_axis(column, order, axis), axis), axis)
    return order


def _partitioned(name: str, array: Array, kth: Shape, axis: int | None, positions: bool) -> Array:
    if axis is None:
        array, axis = array.reshape(-1), 0
    rows = _core.moveaxis(array, axis_of(name, axis, array.ndim), -1)
    length, ranks = rows.shape[-1], integers(f"{name}: `kth`", kth)
    for rank in ranks:
        if array.size and not -length <= rank < length:
            raise errors.ValueError(
                f"{name}: `kth` is {rank}, which is out of range for a length of {length}."
            )
    wanted = np.array(sorted({rank % max(length, 1) for rank in ranks}), np.int64)
    result = _core.moveaxis(_core.partition(rows, array_of(wanted, rows), positions), -1, axis)
    return result if result.is_contiguous else _core.copy(result)


def partition(a: ArrayLike, kth: Shape, axis: int | None = -1, kind: str = "introselect") -> Array:
    """A copy with each element `kth` in its sorted place, none greater before it and none less after it."""
    return _partitioned("partition", array_of(a), kth, axis, False)


def argpartition(a: ArrayLike, kth: Shape, axis: int | None = -1, kind: str = "introselect") -> Array:
    """The positions along the axis that `partition` takes its elements from."""
    array = array_of(a)
    return _partitioned("argpartition", array if array.ndim else array.reshape(1), kth, axis, True)


def searchsorted(a: ArrayLike, v: Varied, side: str = "left", sorter: ArrayLike | None = None) -> Array:
    """Where each of `v` would go in the sorted 1-d `a`: on the 'left' or the 'right' of its equals.

    If `a` is not sorted, `sorter` gives the positions that sort it.
    """
    one_of("searchsorted: `side`", side, ("left", "right"))
    array = array_of(a, v if isinstance(v, Array) else None)
    values = v if isinstance(v, int | float | complex) else array_of(v, array)
    return _core.searchsorted(
        array, values, side == "right", None if sorter is None else array_of(sorter, array)
    )
