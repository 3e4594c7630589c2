"""Connected regions, and where each lies."""

from __future__ import annotations

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, counting, host_of
from ..._base.types import ArrayLike, Varied, kind
from ..._core import Array
from . import _windows
from ._morphology import connecting
from ._ranks import real_image
from ._windows import ImageError, Output


def _first_of_regions(is_set: Array, footprint: Varied) -> Array:
    """For each element, the first position of its region; and the size, for one in none.

    Each element points to an earlier one of its region, or to itself. In each round, the root of a tree that
    touches one with an earlier root joins that, and every pointer is followed to its root. A round halves
    the number of trees.
    """
    size = is_set.size
    roots = xp.append(_core.where(is_set.reshape(-1), counting(size, is_set), size), size)
    while True:
        own = roots[:-1].reshape(is_set.shape)
        padded = _windows.extended(own, footprint.shape, [0] * own.ndim, "constant", size)
        least = _windows.extreme(padded, footprint, is_greatest=False)
        joins = is_set & (least < own)
        if not joins.any():
            return own
        roots[own[joins]] = least[joins]
        while ((further := roots[roots]) != roots).any():
            roots = further


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Output = None) -> Varied:
    """Numbers the connected regions of nonzero elements from 1, and counts them.

    If `output` is an array, only the count is returned.
    """
    is_set = real_image(input) != 0
    footprint = connecting(is_set.ndim, 1) if structure is None else host_of(structure).astype(bool)
    if footprint.ndim != is_set.ndim:
        raise ImageError(
            f"The structure has {footprint.ndim} axes, and the image {is_set.ndim}. Give as many."
        )
    if footprint.shape != (3,) * is_set.ndim or (footprint != np.flip(footprint)).any():
        raise errors.ValueError("The structure must be symmetric, with three elements along each axis.")
    footprint = footprint.copy()
    footprint[(1,) * is_set.ndim] = True
    first = _first_of_regions(is_set, footprint).reshape(-1)
    numbers = xp.cumulative_sum(first == counting(first.size, first), include_initial=True)
    count = int(numbers[-1])
    dtype = _windows.result_type(
        (np.int32 if count < 2**31 else np.int64) if output is None else output, is_set
    )
    if kind(dtype) in "iu" and count > np.iinfo(dtype).max:
        raise ImageError(f"There are {count} regions, which {dtype} cannot number. Give a wider `output`.")
    labels = _windows.deliver(xp.append(numbers[1:], 0)[first].reshape(is_set.shape), output, dtype)
    return count if isinstance(output, Array) else (labels, count)


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """For each label from 1, the slices of the smallest box that holds it, or None where it is absent."""
    labels = real_image(input)
    if kind(labels) not in "biu":
        raise errors.TypeError(f"find_objects: the labels are {labels.dtype}. Convert them to integers.")
    if max_label < 1:
        max_label = max(int(labels.max()), 0) if labels.size else 0
    shaped = xp.atleast_1d(labels)
    coordinates = xp.nonzero((shaped > 0) & (shaped <= max_label))
    numbers = shaped[coordinates].astype(np.int64) - 1
    starts = xp.full((max_label, shaped.ndim), 2**62, device=labels.device)
    ends = xp.zeros_like(starts)
    xp.minimum.at(starts, numbers, xp.stack(coordinates, 1))
    xp.maximum.at(ends, numbers, xp.stack(coordinates, 1) + 1)
    return [
        tuple(map(slice, *box))[: labels.ndim] if box[1][0] else None
        for box in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def value_indices(
    arr: ArrayLike, *, ignore_value: int | None = None, adaptive_index_dtype: bool = False
) -> dict[int, tuple[Array, ...]]:
    """For each distinct integer, the coordinates at which it occurs, if asked in the narrowest type."""
    values = array_of(arr)
    if kind(values) not in "iu":
        raise errors.ValueError(f"value_indices: the array holds {values.dtype}. Convert it to integers.")
    coordinates = xp.unravel_index(xp.argsort(values, None), values.shape)
    if adaptive_index_dtype:
        coordinates = tuple(each.astype(np.min_scalar_type(max(values.shape))) for each in coordinates)
    distinct, counts = (each.tolist() for each in xp.unique_counts(values))
    return {
        value: tuple(axis[end - count : end] for axis in coordinates)
        for value, count, end in zip(distinct, counts, np.cumsum(counts).tolist(), strict=True)
        if value != ignore_value
    }
