"""A function of two elements, applied along an axis or at indices.

Where the function is associative, its operands may be grouped freely, so `n` elements take `log n` passes.
Otherwise they are taken one by one.
"""

from collections.abc import Callable
from typing import TypeAlias

from .. import _core
from .._base.arguments import along, counting, flat_key, part
from .._core import Array

Combine: TypeAlias = Callable[[Array, Array], Array]


def reduce_rows(combine: Combine, rows: Array, is_associative: bool) -> Array:
    """Over the last axis, which is not empty."""
    if not is_associative:
        total = rows[..., 0]
        for position in range(1, rows.shape[-1]):
            total = combine(total, rows[..., position])
        return _core.copy(total)
    while (length := rows.shape[-1]) > 1:
        pairs = combine(rows[..., : length - 1 : 2], rows[..., 1::2])
        rows = _core.concat([pairs, rows[..., -1:]], -1) if length % 2 else pairs
    return _core.copy(rows[..., 0])


def accumulate(combine: Combine, array: Array, axis: int, is_associative: bool) -> Array:
    length = array.shape[axis]
    if not is_associative and length > 1:
        totals = [part(array, axis, 0)]
        for position in range(1, length):
            totals.append(combine(totals[-1], part(array, axis, position)))
        return _core.stack(totals, axis)
    for level in range(max(length - 1, 0).bit_length()):
        reach = 1 << level
        later = combine(part(array, axis, slice(-reach)), part(array, axis, slice(reach, None)))
        array = _core.concat([part(array, axis, slice(reach)), later], axis)
    return _core.copy(array)


def reduce_ranges(
    combine: Combine, array: Array, axis: int, starts: Array, lengths: Array, longest: int
) -> Array:
    """Of an associative function. Each range is a first element, and then a run for each bit of the rest."""
    total = _core.take(array, starts, axis)
    starts, rest = starts + 1, lengths - 1
    runs = array
    for level in range((longest - 1).bit_length()):
        size = 1 << level
        if level:
            runs = combine(part(runs, axis, slice(-size // 2)), part(runs, axis, slice(size // 2, None)))
        takes = rest & size != 0
        longer = combine(total, _core.take(runs, _core.where(takes, starts, 0), axis))
        total = _core.where(along(takes, axis, array.ndim), longer, total)
        starts = starts + (rest & size)
    return total


def update_at(combine: Combine, target: Array, positions: Array, values: Array, is_associative: bool) -> None:
    """Combines each value in turn with the element at its row-major position."""
    order = _core.argsort(positions, 0, False)
    positions, values = positions[order], values[order]
    rank = counting(positions.size, positions) - _core.searchsorted(positions, positions, False, None)
    repeats = int(_core.max(rank, None, False)) + 1
    if not is_associative:
        for turn in range(repeats):
            view, key = flat_key(target, positions[rank == turn])
            view[key] = combine(view[key], values[rank == turn])
        return
    for level in range((repeats - 1).bit_length()):
        values = _core.where(rank >= 1 << level, combine(_core.roll(values, 1 << level, 0), values), values)
    view, key = flat_key(target, positions)
    view[key] = combine(view[key], values)  # The last for each position is stored, and has all its values.
