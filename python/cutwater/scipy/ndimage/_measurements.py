"""Statistics of an image's regions.

Without `labels` the region is the whole image, and without `index` it is where the labels are above zero.
Otherwise there is a result for each label in `index`.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import along, array_of, cast, constant, counting
from ..._base.types import FLOAT64, INT64, ArrayLike, DTypeLike, Varied, inexact_type
from ..._core import Array
from ._ranks import real_image


class _Regions:
    """Each element's region as a number, where `count` stands for none; and the region of each result."""

    def __init__(self, input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> None:
        self.image = real_image(input)
        marks = constant(1, INT64, self.image) if labels is None else array_of(labels, self.image)
        self.image, marks = xp.broadcast_arrays(self.image, marks)
        self.values, marks = self.image.reshape(-1), marks.reshape(-1)
        self.is_single = labels is None or index is None or xp.ndim(index) == 0
        if self.is_single:
            self.is_inside = marks > 0 if labels is None or index is None else marks == array_of(index, marks)
            self.count, self.numbers, self.wanted = 1, cast(~self.is_inside, INT64), constant(0, INT64, marks)
            return
        distinct, self.wanted = xp.unique_inverse(array_of(index, marks))
        self.count = distinct.size
        self.numbers = _core.where(xp.isin(marks, distinct), xp.searchsorted(distinct, marks), self.count)

    def totals(self, terms: Array | None = None) -> Array:
        """Each region's sum of the terms, or its size."""
        if not self.is_single:
            return xp.bincount(self.numbers, terms, self.count + 1)[:-1]
        if terms is None:
            return self.is_inside.sum(keepdims=True)
        return _core.where(self.is_inside, cast(terms, _core.result_type(terms, bool)), False).sum(
            keepdims=True
        )

    def means(self, terms: Array) -> Array:
        return cast(
            self.totals(terms) / self.totals(), inexact_type(terms.dtype) if self.is_single else FLOAT64
        )

    def variances(self) -> Array:
        return self.means((self.values - xp.append(self.means(self.values), 0)[self.numbers]) ** 2)

    def ranked(self, rank: Callable[[Array], Varied], descending: bool = False) -> tuple[Array, Array]:
        """The value and position of each region's element of rank `rank(size)`. An absent one gives zeros."""
        if self.values.size == 0:
            raise errors.ValueError("An image without elements has no extremes.")
        sizes = self.totals()
        by_value = xp.argsort(self.values, descending=descending)
        order = by_value[xp.argsort(self.numbers[by_value])]
        positions = _core.where(
            sizes > 0, order[_core.where(sizes > 0, sizes.cumsum() - sizes + rank(sizes), 0)], 0
        )
        return _core.where(sizes > 0, self.values[positions], False)[self.wanted], positions[self.wanted]

    def extreme(self, is_greatest: bool) -> tuple[Array, Array]:
        """As `ranked`. A single region needs no sort."""
        if not self.is_single or self.values.size == 0:
            return self.ranked(lambda sizes: 0, is_greatest)
        values, is_inside = self.values, self.is_inside
        filled = _core.where(is_inside, values, values[is_inside.argmax()])
        best = filled.max() if is_greatest else filled.min()
        position = (is_inside & ((values == best) | (values != values))).argmax()
        return _core.where(is_inside.any(), best, False), position

    def as_tuples(self, coordinates: Array) -> Varied:
        """From a last axis of coordinates."""
        rows = [tuple(row) for row in coordinates.reshape(-1, self.image.ndim).tolist()]
        return rows[0] if self.is_single else rows

    def places(self, positions: Array) -> Varied:
        if self.image.ndim == 0:
            return () if self.is_single else [()] * positions.size
        return self.as_tuples(xp.stack(xp.unravel_index(positions, self.image.shape), -1))


def sum_labels(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The sum of each region."""
    regions = _Regions(input, labels, index)
    return regions.totals(regions.values)[regions.wanted]


sum = sum_labels


def mean(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The mean of each region."""
    regions = _Regions(input, labels, index)
    return cast(regions.totals(regions.values) / regions.totals(), FLOAT64)[regions.wanted]


def variance(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The variance of each region."""
    regions = _Regions(input, labels, index)
    return cast(regions.variances(), FLOAT64)[regions.wanted]


def standard_deviation(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """The square root of `variance`."""
    return xp.sqrt(variance(input, labels, index))


def minimum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The least element of each region."""
    return _Regions(input, labels, index).extreme(False)[0]


def maximum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The greatest element of each region."""
    return _Regions(input, labels, index).extreme(True)[0]


def median(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Array:
    """The median of each region."""
    regions = _Regions(input, labels, index)
    low, high = (
        regions.ranked(rank)[0] for rank in (lambda sizes: (sizes - 1) // 2, lambda sizes: sizes // 2)
    )
    return (cast(low, inexact_type(low.dtype)) + high) / 2


def minimum_position(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Varied:
    """Waits, and gives the coordinates of each region's first least element."""
    regions = _Regions(input, labels, index)
    return regions.places(regions.extreme(False)[1])


def maximum_position(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Varied:
    """Waits, and gives the coordinates of each region's first greatest element."""
    regions = _Regions(input, labels, index)
    return regions.places(regions.extreme(True)[1])


def extrema(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> tuple[Array, Array, Varied, Varied]:
    """`minimum`, `maximum`, `minimum_position` and `maximum_position`."""
    regions = _Regions(input, labels, index)
    (least, low), (greatest, high) = regions.extreme(False), regions.extreme(True)
    return least, greatest, regions.places(low), regions.places(high)


def center_of_mass(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Varied:
    """The mean coordinates of each region, weighted by its elements: a tuple, or a list with one for each."""
    regions = _Regions(input, labels, index)
    image, mass = cast(regions.image, FLOAT64), regions.totals(cast(regions.values, FLOAT64))
    moments = (
        image * along(counting(length, image), axis, image.ndim) for axis, length in enumerate(image.shape)
    )
    centres = [(regions.totals(moment.reshape(-1)) / mass)[regions.wanted] for moment in moments]
    return (
        tuple(centres)
        if regions.is_single or not centres
        else list(xp.stack(centres, -1).reshape(-1, image.ndim))
    )


def labeled_comprehension(
    input: ArrayLike,
    labels: ArrayLike | None,
    index: ArrayLike | None,
    func: Callable[..., Varied],
    out_dtype: DTypeLike,
    default: Varied,
    pass_positions: bool = False,
) -> Varied:
    """`func` of each region's elements, and if asked their flat positions. An absent one gives `default`."""
    if labels is None and index is not None:
        raise errors.ValueError("`index` names labels, but there are none.")
    regions = _Regions(input, labels, index)
    if labels is None:
        return (
            func(regions.image, counting(regions.values.size, regions.values).reshape(regions.image.shape))
            if pass_positions
            else func(regions.image)
        )
    groups = xp.split(xp.argsort(regions.numbers), regions.totals().cumsum())

    def result_for(positions: Array) -> Varied:
        if positions.size == 0 and index is not None:
            return default
        return (
            func(regions.values[positions], positions) if pass_positions else func(regions.values[positions])
        )

    results = [result_for(groups[number]) for number in regions.wanted.reshape(-1).tolist()]
    if index is None or np.dtype(out_dtype) == object:
        return results[0] if regions.is_single else results
    return xp.asarray(results, out_dtype, device=regions.image.device).reshape(regions.wanted.shape)


def histogram(
    input: ArrayLike,
    min: float,
    max: float,
    bins: int,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
) -> Varied:
    """The counts of each region's elements in equal bins from `min` to `max`."""
    edges = np.linspace(min, max, bins + 1)
    return labeled_comprehension(
        input, labels, index, lambda values: xp.histogram(values, edges)[0], object, None
    )
