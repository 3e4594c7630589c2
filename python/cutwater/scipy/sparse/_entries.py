"""A sparse matrix as bare coordinates, and what a key picks of them.

Coordinates are evaluated as they are made. The kernels that read them are then the same for any matrix.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, cast, counting
from ..._base.types import INT64, DType, Varied, kind
from ..._core import Array
from ..._ufuncs.folding import reduce_ranges


class Entries(NamedTuple):
    """Stored values and their coordinates, in any order. Those at one place add up."""

    data: Array
    row: Array
    col: Array
    shape: tuple[int, int]

    @staticmethod
    def at_keys(data: Array, keys: Array, shape: tuple[int, int]) -> Entries:
        """From row-major positions."""
        row, col = divmod(keys, max(shape[1], 1))
        return Entries(data, row, col, shape)

    @staticmethod
    def joined(parts: Sequence[Entries], shape: tuple[int, int]) -> Entries:
        data, row, col = map(xp.concatenate, zip(*(part[:3] for part in parts), strict=True))
        return Entries(data, row, col, shape)

    def copied(self) -> Entries:
        return Entries(self.data.copy(), self.row.copy(), self.col.copy(), self.shape)

    def transposed(self) -> Entries:
        return Entries(self.data, self.col, self.row, (self.shape[1], self.shape[0]))

    def selected(self, key: Array) -> Entries:
        """By a mask or by positions."""
        places = xp.flatnonzero(key.eval()) if key.dtype == bool else key
        data, row, col = (each.eval()[places.eval()].eval() for each in (self.data, self.row, self.col))
        return Entries(data, row, col, self.shape)

    def nonzero(self) -> Entries:
        return self.selected(self.data != 0)

    def rows(self, picked: Array | range) -> Entries:
        """Those rows, in their order. The work does not grow with the length of a range."""
        if isinstance(picked, range):
            row, rest = divmod(cast(self.row, INT64) - picked.start, picked.step)
            moved = Entries(self.data, row, self.col, (len(picked), self.shape[1]))
            return moved.selected((rest == 0) & (row >= 0) & (row < len(picked)))
        data, row, col, shape = self.merged()
        starts = xp.searchsorted(row, picked.reshape(-1))
        places, owners = expanded(starts, xp.searchsorted(row, picked.reshape(-1), "right") - starts)
        return Entries(data[places], owners, col[places], (picked.size, shape[1]))

    def keys(self) -> Array:
        """Row-major positions."""
        return (cast(self.row.eval(), INT64) * self.shape[1] + self.col.eval()).eval()

    def merged(self) -> Entries:
        """In row-major order, with one entry at each place. Waits."""
        keys = self.keys()
        ordered = self
        if (keys[1:] < keys[:-1]).any():
            ordered = self.selected(xp.argsort(keys))
            keys = ordered.keys()
        starts = xp.flatnonzero(xp.diff(keys, prepend=-1))
        if starts.size == keys.size:
            return ordered
        lengths = xp.diff(starts, append=keys.size)
        return ordered.selected(starts)._replace(
            data=reduce_ranges(xp.add, ordered.data, 0, starts, lengths, int(lengths.max()))
        )

    def values_at(self, keys: Array) -> Array:
        """Of merged entries."""
        known = xp.append(self.keys(), math.prod(self.shape))
        places = xp.searchsorted(known.eval(), keys.eval()).eval()
        return _core.where(known[places] == keys, xp.pad(self.data, (0, 1))[places], False)


def index_type(*sizes: int) -> DType:
    return np.dtype(np.int32 if max(sizes) < 2**31 else np.int64)


def expanded(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Every position in the ranges, and the number of the range that each lies in. Waits."""
    owners = xp.repeat(counting(counts.size, counts), counts.eval()).eval()
    shifts = (starts.eval() - (counts.cumsum() - counts)).eval()
    return (counting(owners.size, owners) + shifts[owners]).eval(), owners


def picked_by(key: Varied, length: int, beside: Array) -> Array | range:
    """The positions from 0 that one axis's key stands for. Waits, unless it is a slice."""
    if isinstance(key, slice):
        return range(length)[key]
    given = array_of(key, beside)
    if given.dtype == bool:
        if given.shape != (length,):
            raise errors.IndexError(f"A mask of shape {given.shape} does not fit an axis of length {length}.")
        return xp.flatnonzero(given)
    if given.size and kind(given) not in "iu":
        raise errors.IndexError(f"An index cannot be {given.dtype}. Give integers, a mask or a slice.")
    places = cast(given, INT64)
    if ((places < -length) | (places >= length)).any():
        raise errors.IndexError(f"An index is out of range for an axis of length {length}.")
    return _core.where(places < 0, places + length, places)


def listed(picked: Array | range, beside: Array) -> Array:
    """As a vector."""
    if isinstance(picked, range):
        return picked.start + picked.step * counting(len(picked), beside)
    return picked.reshape(-1)
