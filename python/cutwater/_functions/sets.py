"""Distinct elements. Each function that gives them waits for their number."""

from __future__ import annotations

import math
from typing import NamedTuple

from .. import _core
from .._base.arguments import array_of, arrays_of, axis_of, constant, counting
from .._base.types import ArrayLike, Varied
from .._core import Array
from .indexing import flatnonzero
from .sorting import lexsort
from .views import ravel

# fmt: off
__all__ = [
    "UniqueAllResult", "UniqueCountsResult", "UniqueInverseResult", "in1d", "intersect1d", "isin",
    "setdiff1d", "setxor1d", "union1d", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]
# fmt: on


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` gives."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` gives."""

    values: Array
    inverse_indices: Array


class UniqueAllResult(NamedTuple):
    """What `unique_all` gives."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


for _result in (UniqueCountsResult, UniqueInverseResult, UniqueAllResult):
    _result.__module__ = "cutwater"  # Pickles name it.


def _unique_slices(array: Array, axis: int, equal_nan: bool) -> UniqueAllResult:
    slices = _core.moveaxis(array, axis, 0)
    count = len(slices)
    rows = slices.reshape(count, math.prod(slices.shape[1:]))
    order = lexsort(rows.T[::-1]) if rows.size else counting(count, array)
    later, earlier = rows[order[1:]], rows[order[:-1]]
    differs = later != earlier
    if equal_nan:
        differs &= ~(_core.isnan(later) & _core.isnan(earlier))
    is_first = _core.concat([constant(True, bool, array, min(count, 1)), differs.any(1)], 0)
    starts = flatnonzero(is_first)
    inverse = constant(0, int, array, count)
    inverse[order] = is_first.cumsum() - 1
    ends = _core.concat([starts[1:], constant(count, int, array, min(count, 1))], 0)
    return UniqueAllResult(_core.take(array, order[starts], axis), order[starts], inverse, ends - starts)


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Varied:
    """The distinct elements, or slices along `axis`, and the parts of `unique_all` that are asked for.

    Unless `equal_nan` is false, all NaNs are one value.
    """
    array = array_of(ar)
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    if axis is None:
        parts = _core.unique(array, *wanted, bool(equal_nan))
    else:
        found = _unique_slices(array, axis_of("unique", axis, array.ndim), equal_nan)
        parts = tuple(part for part, is_wanted in zip(found, (True, *wanted), strict=True) if is_wanted)
    return parts if len(parts) > 1 else parts[0]


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements, sorted. Each NaN is distinct."""
    values: Array = unique(x, equal_nan=False)
    return values


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """`unique_values`, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """`unique_values`, and which of them each element is."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """`unique_values`, where each first is, which each element is, and how often each occurs."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: Varied,
    test_elements: Varied,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each element equals any of `test_elements`, or with `invert`, none. Either may be a number."""
    given = element, test_elements
    beside = next((each for each in given if isinstance(each, Array)), None)
    first, second = (
        each if beside is not None and isinstance(each, int | float | complex) else array_of(each, beside)
        for each in given
    )
    return _core.isin(first, second, bool(invert))


def in1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, invert: bool = False) -> Array:
    """`isin`, flattened."""
    return ravel(isin(ar1, ar2, invert=invert))


def union1d(arr1: ArrayLike, arr2: ArrayLike) -> Array:
    """The distinct elements that are in either, sorted."""
    return unique(_core.concat(arrays_of([arr1, arr2]), None))  # type: ignore[no-any-return]


def intersect1d(
    arr1: ArrayLike, arr2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Varied:
    """The distinct elements that are in both, sorted, and if asked, where each first is in either."""
    (first, first_places), (second, second_places) = (unique(each, True) for each in arrays_of([arr1, arr2]))
    (shared,) = _core.nonzero(isin(first, second))
    values = _core.astype(first[shared], _core.result_type(first, second))
    if not return_indices:
        return values
    return values, first_places[shared], second_places[_core.searchsorted(second, values, False, None)]


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements of the first that are not in the second, sorted unless `assume_unique`."""
    first, second = arrays_of([ar1, ar2])
    values: Array = ravel(first) if assume_unique else unique(first)
    return values[isin(values, second, invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements that are in just one, sorted."""
    sets = [each if assume_unique else unique(each) for each in arrays_of([ar1, ar2])]
    values, counts = unique_counts(_core.concat(sets, None))
    return values[counts == 1]
