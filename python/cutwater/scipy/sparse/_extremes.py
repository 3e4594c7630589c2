"""The extremes of a sparse matrix's rows, in which a gap counts as zero. The entries must be merged."""

from __future__ import annotations

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import counting
from ..._core import Array
from ._entries import Entries


def row_extremes(pick: xp.ufunc[Array], entries: Entries) -> Array:
    data, row, _, (count, length) = entries
    if length == 0:
        raise errors.ValueError("An axis without elements has no extreme.")
    results = xp.zeros(count, data.dtype, device=data.device)
    results[row] = data
    results = _core.where(xp.bincount(row, minlength=count) < length, False, results)
    pick.at(results, row, data)
    return results


def places_of_extremes(pick: xp.ufunc[Array], entries: Entries) -> Array:
    """The first extreme of a row is a stored one or, if that is zero, perhaps the first gap."""
    data, row, col, (count, length) = entries
    best = row_extremes(pick, entries)
    starts = xp.searchsorted(row, counting(count + 1, data))
    first = _core.where(best == 0, xp.diff(starts), length)
    ranks = counting(data.size, data) - starts[row]
    after_gap = _core.where((best[row] == 0) & (ranks != col), ranks, length)
    xp.minimum.at(first, row, _core.where((data == best[row]) | (data != data), col, length))
    xp.minimum.at(first, row, after_gap)
    return first
