"""Peaks of a signal, and their prominences and widths.

Each peak looks along the signal for the first sample that is too high, or low enough. All do so at once, in
steps that halve, over tables of the extremes of runs of 1, 2, 4 and more samples. Each step is
evaluated, so that all share their kernels.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, axis_of, cast, counting, one_of
from ..._base.types import FLOAT64, INT64, ArrayLike, Varied, is_inexact
from ..._core import Array, where


class _Runs:
    """For each power of two, the greatest of that many values from each position on."""

    def __init__(self, values: Array, longest: int) -> None:
        self.tables = [values.eval()]
        while (size := 1 << len(self.tables)) <= min(longest, values.size):
            last = self.tables[-1]
            self.tables.append(xp.maximum(last[: -size // 2], last[size // 2 :]).eval())

    def reach(self, start: Array, limit: Array, direction: int, passes: Callable[[Array], Array]) -> Array:
        """The farthest position towards `limit` for which the greatest value since `start` passes."""
        start, limit = start.eval(), limit.eval()
        for level, table in reversed(list(enumerate(self.tables))):
            end = start + (direction << level)
            fits = (limit - end) * direction >= 0
            top = table[where(fits, xp.minimum(end, start + 1), 0)]
            start = where(fits & passes(top), end, start).eval()
        return start

    def greatest(self, first: Array, last: Array) -> Array:
        """From `first` to `last`, both included. Two runs of one size cover that."""
        first, last = first.eval(), last.eval()
        result = self.tables[0][first].eval()
        for level, table in enumerate(self.tables):
            fits = last - first + 1 >= 1 << level
            pair = xp.maximum(table[where(fits, first, 0)], table[where(fits, last + 1 - (1 << level), 0)])
            result = where(fits, pair, result).eval()
        return result


def _signal(x: ArrayLike) -> Array:
    if (samples := cast(array_of(x), FLOAT64)).ndim != 1:
        raise errors.ValueError(f"Peaks are found in a vector, got the shape {samples.shape}.")
    return samples


def _positions(peaks: ArrayLike, samples: Array) -> Array:
    given = array_of(peaks, samples)
    if given.size and is_inexact(given):
        raise errors.TypeError(f"The peaks are positions, but they are {given.dtype}. Give integers.")
    positions = cast(given, INT64)
    if positions.ndim != 1 or ((positions < 0) | (positions >= samples.size)).any():
        raise errors.ValueError("The peaks must be a vector of positions in the signal.")
    return positions


def peak_prominences(x: ArrayLike, peaks: ArrayLike, wlen: float | None = None) -> tuple[Array, Array, Array]:
    """Each peak's height above its higher base, and both bases: the lowest points before a higher peak."""
    samples = _signal(x)
    positions = _positions(peaks, samples)
    if wlen is not None and wlen <= 1:
        raise errors.ValueError(f"`wlen` must be larger than 1, got {wlen}.")
    radius = samples.size if wlen is None else math.ceil(wlen) // 2
    heights, bases = samples[positions].eval(), []
    tops, bottoms = _Runs(samples, radius + 1), _Runs(-samples, radius + 1)
    for direction in (-1, 1):
        limit = xp.clip(positions + direction * radius, 0, max(samples.size - 1, 0))
        end = tops.reach(positions, limit, direction, lambda top: top <= heights)
        depth = bottoms.greatest(xp.minimum(positions, end), xp.maximum(positions, end))
        above = bottoms.reach(positions, end, direction, lambda bottom: bottom < depth)  # noqa: B023
        bases.append(where(-heights < depth, above + direction, positions))
    return heights - xp.maximum(samples[bases[0]], samples[bases[1]]), bases[0], bases[1]


def peak_widths(
    x: ArrayLike,
    peaks: ArrayLike,
    rel_height: float = 0.5,
    prominence_data: tuple[Array, Array, Array] | None = None,
    wlen: float | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Each peak's width at a share of its prominence below its top, that height, and the two crossings."""
    samples = _signal(x)
    positions = _positions(peaks, samples)
    if rel_height < 0:
        raise errors.ValueError("`rel_height` cannot be negative.")
    prominences, *bases = prominence_data or peak_prominences(samples, positions, wlen)
    if any(each.shape != positions.shape for each in (prominences, *bases)):
        raise errors.ValueError("The arrays in `prominence_data` must have the shape of `peaks`.")
    if ((bases[0] < 0) | (bases[0] > positions) | (bases[1] < positions) | (bases[1] >= samples.size)).any():
        raise errors.ValueError(
            "`prominence_data` must have a base on each side of a peak, within the signal."
        )
    heights = (samples[positions] - prominences * rel_height).eval()
    bottoms, crossings = _Runs(-samples, samples.size), []
    for direction, base in zip((-1, 1), bases, strict=True):
        inner = bottoms.reach(positions, base, direction, lambda bottom: -bottom > heights)
        outer = where((inner != base) & (samples[inner] > heights), inner + direction, inner)
        share = (heights - samples[outer]) / (samples[inner] - samples[outer])
        crossings.append(outer - direction * where(samples[outer] < heights, share, 0))
    return crossings[1] - crossings[0], heights, crossings[0], crossings[1]


def _far_enough(positions: Array, heights: Array, distance: float) -> Array:
    """Which peaks stay, if each in turn from the highest removes those nearer than `distance`.

    In each round, all that are the highest undecided one within that distance take their turn.
    """
    rank, radius = xp.argsort(xp.argsort(heights)), math.ceil(distance) - 1
    first, last = (
        xp.searchsorted(positions, positions - radius),
        xp.searchsorted(positions, positions + radius, "right") - 1,
    )
    stays, is_open = xp.zeros_like(positions, bool), xp.ones_like(positions, bool)
    while is_open.any():
        stays = stays | (
            is_open & (_Runs(where(is_open, rank, -1), 2 * radius + 1).greatest(first, last) == rank)
        )
        before = xp.cumulative_sum(stays, include_initial=True)
        is_open = before[last + 1] == before[first]
    return stays


class _Candidates:
    """The peaks that have met each condition so far, and what is known of them."""

    def __init__(self, samples: Array) -> None:
        changes = xp.flatnonzero(samples[1:] != samples[:-1])
        left, right = changes[:-1] + 1, changes[1:]
        is_peak = (samples[left - 1] < samples[left]) & (samples[right + 1] < samples[right])
        self.samples, self.left, self.right = samples, left[is_peak], right[is_peak]
        self.positions = (self.left + self.right) // 2
        self.properties: dict[str, Array] = {}

    def keep(self, chosen: Array) -> None:
        places = xp.flatnonzero(chosen)
        self.positions = self.positions[places]
        self.properties = {name: values[places] for name, values in self.properties.items()}

    def require(self, interval: Varied, least: Array, greatest: Array, **properties: Array) -> None:
        """The interval is a lower bound or a pair. A bound is None, a number, or one for each sample."""
        bounds = interval if isinstance(interval, tuple | list) and len(interval) == 2 else (interval, None)
        chosen = xp.ones_like(least, bool)
        for bound, values, holds in zip(
            bounds, (least, greatest), (_core.less_equal, _core.greater_equal), strict=True
        ):
            if bound is not None and xp.shape(bound) not in ((), self.samples.shape):
                raise errors.ValueError("A bound must be a number, or have one for each sample.")
            if bound is not None:
                chosen &= holds(array_of(bound, values)[self.positions] if xp.ndim(bound) else bound, values)
        self.properties |= properties
        self.keep(chosen)


def find_peaks(
    x: ArrayLike,
    height: Varied = None,
    threshold: Varied = None,
    distance: float | None = None,
    prominence: Varied = None,
    width: Varied = None,
    wlen: float | None = None,
    rel_height: float = 0.5,
    plateau_size: Varied = None,
) -> tuple[Array, dict[str, Array]]:
    """Waits, and gives the local maxima that meet the conditions, and the properties that those needed."""
    samples = _signal(x)
    if distance is not None and distance < 1:
        raise errors.ValueError("`distance` must be at least 1.")
    found = _Candidates(samples)
    if plateau_size is not None:
        sizes = found.right - found.left + 1
        found.require(
            plateau_size, sizes, sizes, plateau_sizes=sizes, left_edges=found.left, right_edges=found.right
        )
    if height is not None:
        heights = samples[found.positions]
        found.require(height, heights, heights, peak_heights=heights)
    if threshold is not None:
        left, right = (samples[found.positions] - samples[found.positions + side] for side in (-1, 1))
        found.require(
            threshold,
            xp.minimum(left, right),
            xp.maximum(left, right),
            left_thresholds=left,
            right_thresholds=right,
        )
    if distance is not None:
        found.keep(_far_enough(found.positions, samples[found.positions], distance))
    names = "prominences", "left_bases", "right_bases"
    if prominence is not None or width is not None:
        measured = peak_prominences(samples, found.positions, wlen)
        found.require(prominence, measured[0], measured[0], **dict(zip(names, measured, strict=True)))
    if width is not None:
        known: Varied = tuple(found.properties[name] for name in names)
        widths = peak_widths(samples, found.positions, rel_height, known)
        found.require(
            width,
            widths[0],
            widths[0],
            **dict(zip(("widths", "width_heights", "left_ips", "right_ips"), widths, strict=True)),
        )
    return found.positions, found.properties


def argrelextrema(
    data: ArrayLike,
    comparator: Callable[[Array, Array], Array],
    axis: int = 0,
    order: int = 1,
    mode: str = "clip",
) -> tuple[Array, ...]:
    """The coordinates of the elements for which the comparison holds with `order` neighbours on each side."""
    one_of("`mode`", mode, ("clip", "wrap"))
    if int(order) != order or order < 1:
        raise errors.ValueError("`order` must be a whole number from 1 up.")
    values = array_of(data)
    places = counting(values.shape[axis_of("argrelextrema", axis, values.ndim)], values)
    holds = xp.ones_like(values, bool)
    for shift in (*range(-order, 0), *range(1, order + 1)):
        holds &= comparator(values, xp.take(values, places + shift, axis, mode=mode))
    return xp.nonzero(holds)


def argrelmin(data: ArrayLike, axis: int = 0, order: int = 1, mode: str = "clip") -> tuple[Array, ...]:
    """`argrelextrema` for the elements that are less than their neighbours."""
    return argrelextrema(data, xp.less, axis, order, mode)


def argrelmax(data: ArrayLike, axis: int = 0, order: int = 1, mode: str = "clip") -> tuple[Array, ...]:
    """`argrelextrema` for the elements that are greater than their neighbours."""
    return argrelextrema(data, xp.greater, axis, order, mode)
