"""Histograms. The host places the edges, and the device counts the elements between them."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sequence, Sized

import numpy as np

from .. import _core, errors
from .._base.arguments import along, array_of, arrays_of, cast, complex_of, constant, host_of, integer
from .._base.types import FLOAT32, FLOAT64, INT64, ArrayLike, Varied, is_complex, kind
from .._core import Array
from .statistics import percentile

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]

_Range = Sequence["float | Array"]


def _real(name: str, array: Array) -> Array:
    if is_complex(array):
        raise errors.TypeError(f"histogram: `{name}` is complex, so it has no order. Take `.real` or `abs`.")
    return cast(array, {"b": np.dtype(np.uint8), "V": FLOAT32}.get(array.dtype.kind))


def _equal_edges(values: Array, count: int, ends: _Range | None) -> Array:
    """NumPy's own, whose type and rounding depend on nothing but the type and the extremes of the values."""
    extremes = (
        values[:0] if ends is not None or values.size == 0 else _core.stack([values.min(), values.max()], 0)
    )
    host_ends: Varied = (
        None if ends is None else [end.numpy()[()] if isinstance(end, Array) else end for end in ends]
    )
    sample = extremes.numpy()
    try:
        edges = np.histogram_bin_edges(sample, count, host_ends)
    except ValueError as error:
        raise errors.ValueError(
            f"histogram: {str(error).rstrip('.')}. Give a finite, rising `range` with room for the bins."
        ) from None
    return array_of(edges, values)


def _count_by_rule(rule: str, values: Array, ends: _Range | None) -> int:
    first, last = _equal_edges(values, 1, ends).tolist()
    inside = cast(values if ends is None else values[(values >= first) & (values <= last)], FLOAT64)
    if (size := inside.size) == 0:
        return 1
    spread = float(inside.max() - inside.min())
    counts = {"sqrt": math.sqrt(size), "sturges": math.log2(size) + 1, "rice": 2 * size ** (1 / 3)}
    if rule in counts:
        width = spread / counts[rule]
    elif rule == "scott":
        width = (24 * math.sqrt(math.pi) / size) ** (1 / 3) * float(inside.std())
    elif rule == "doane":
        width, deviation = 0, float(inside.std())
        if size > 2 and deviation > 0:
            skew = abs(float((((inside - inside.mean()) / deviation) ** 3).mean()))
            chance = math.sqrt(6 * (size - 2) / ((size + 1) * (size + 3)))
            width = spread / (counts["sturges"] + math.log2(1 + skew / chance))
    elif rule in ("fd", "auto"):
        low, high = percentile(inside, [25, 75]).tolist()
        width = 2 * (high - low) * size ** (-1 / 3)
        if rule == "auto":
            width = min(max(width, spread / counts["sqrt"] / 2), spread / counts["sturges"])
    else:
        raise errors.ValueError(
            f"histogram: there is no rule {rule!r} for `bins`. Choose from: auto, doane, fd, rice, scott,"
            " sqrt, sturges."
        )
    return math.ceil((last - first) / (max(width, 1) if kind(values) in "iu" else width)) if width else 1


def _edges(values: Array, bins: Varied, ends: _Range | None) -> Array:
    if isinstance(bins, str):
        bins = _count_by_rule(bins, values, ends)
    given = bins if isinstance(bins, Array) else host_of(bins)
    if given.ndim == 0:
        if given.dtype.kind not in "iu":
            raise errors.TypeError(f"histogram: `bins` is {bins}. Give a whole number, or the edges.")
        if (count := int(given)) < 1:
            raise errors.ValueError(f"histogram: `bins` is {count}. Ask for at least one.")
        return _equal_edges(values, count, ends)
    if given.ndim != 1 or given.size == 0:
        raise errors.ValueError(f"histogram: `bins` has the shape {given.shape}. Give a vector of edges.")
    edges = _real("bins", array_of(given, values))
    if (given[:-1] > given[1:]).any():
        raise errors.ValueError("histogram: the edges in `bins` must not decrease. Sort them.")
    return edges


def _labels(values: Array, edges: Array) -> Array:
    """The first label is for what lies below the bins, and the last for what lies above them or is NaN."""
    return _core.where(values == edges[-1], edges.size - 1, _core.searchsorted(edges, values, True, None))


def _totals(labels: Array, weights: Array | None, length: int) -> Array:
    """The count of each label, or the sum of its weights in the widest type of their kind."""
    if length <= 1 << 16:
        labels = cast(labels, np.uint16)  # They are stored, and read twice.
    if weights is None or kind(weights) == "f":
        return _core.bincount(labels, weights, length)
    if is_complex(weights):
        return complex_of(_totals(labels, weights.real, length), _totals(labels, weights.imag, length))
    totals = constant(0, INT64, labels, length)
    _core.scatter_add(totals, labels, weights)
    return totals


def _weights_for(values: Array, weights: ArrayLike | None) -> Array | None:
    if weights is None:
        return None
    if (shares := array_of(weights, values)).shape != values.shape:
        raise errors.ValueError(
            f"histogram: the weights have the shape {shares.shape} and the array {values.shape}. They must"
            " be equal."
        )
    return shares.reshape(-1)


def histogram_bin_edges(
    a: ArrayLike, bins: Varied = 10, range: _Range | None = None, weights: ArrayLike | None = None
) -> Array:
    """The edges that `histogram` takes."""
    return _edges(_real("a", array_of(a)).reshape(-1), bins, range)


def histogram(
    a: ArrayLike,
    bins: Varied = 10,
    range: _Range | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The count of elements in each bin, or the sum of their `weights`, and the bins' edges.

    `bins` is the edges, or a count of equal bins over `range`, by default from the least element to the
    greatest, or a rule such as 'auto'. The last bin includes its right edge. With `density`, the result
    integrates to 1.
    """
    array = array_of(a)
    shares = _weights_for(array, weights)
    values = _real("a", array).reshape(-1)
    edges = _edges(values, bins, range)
    totals = _core.count_in_intervals(values, edges) if shares is None else None
    if totals is None:
        totals = _totals(_labels(values, edges), shares, edges.size + 1)[1:-1]
        totals = _core.astype(totals, INT64 if shares is None else shares.dtype)
    if density:
        return totals / cast(edges[1:] - edges[:-1], FLOAT64) / totals.sum(), edges
    return totals, edges


def histogramdd(
    sample: Varied,
    bins: Varied = 10,
    range: Sequence[_Range | None] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Array, list[Array]]:
    """The float64 `histogram` of points, which are a matrix's rows, or a list of their coordinates."""
    if isinstance(sample, Array | np.ndarray):
        points = array_of(sample)
        sample = [points] if points.ndim == 1 else list(points.T)
    coordinates = [_real("sample", each) for each in arrays_of(sample)]
    rank = len(coordinates)
    each_bins = list(bins) if np.iterable(bins) else [bins] * rank
    if (
        len(each_bins) != rank
        or (range is not None and len(range) != rank)
        or {each.shape for each in coordinates} != {(coordinates[0].size,)}
    ):
        raise errors.ValueError(
            f"histogramdd: give `bins` and `range` for each of {rank} coordinates, which are vectors of"
            " one length."
        )
    edges, labels = [], constant(0, INT64, coordinates[0])
    for axis, values in enumerate(coordinates):
        ends = None if range is None else range[axis]
        # Unlike those of `histogram`, NumPy's edges here have the type of the range, if one is given.
        dtype = _core.result_type(*(coordinates if ends is None else arrays_of(ends)), 1.0)
        edges.append(_edges(cast(values, dtype), each_bins[axis], ends))
        labels = labels * (edges[-1].size + 1) + _labels(values, edges[-1])
    shape = [each.size + 1 for each in edges]
    totals = _totals(labels, _weights_for(coordinates[0], weights), math.prod(shape)).reshape(shape)
    totals = _core.astype(totals[(slice(1, -1),) * rank], _core.result_type(totals, FLOAT64))
    if density:
        totals = totals / totals.sum()
        for axis in builtins.range(rank):
            totals = totals / along(edges[axis][1:] - edges[axis][:-1], axis, rank)
    return totals, edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Varied = 10,
    range: Sequence[_Range | None] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> tuple[Array, Array, Array]:
    """`histogramdd` of two coordinates, and the edges for each."""
    totals, edges = histogramdd(
        [x, y],
        [bins, bins] if isinstance(bins, Sized) and np.iterable(bins) and len(bins) != 2 else bins,
        range,
        weights,
        density,
    )
    return totals, edges[0], edges[1]


def bincount(x: ArrayLike, weights: ArrayLike | None = None, minlength: int | None = 0) -> Array:
    """Waits, and gives how often each integer from 0 up occurs, or the float64 sum of its weights."""
    labels = array_of(x)
    shares = None if weights is None else array_of(weights, labels)
    totals = _core.bincount(labels, shares, integer("bincount: `minlength`", minlength or 0))
    return totals if labels.size else cast(totals, INT64)  # As NumPy has it, even with weights.


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The number of each element's bin, among edges that rise or fall. Waits, to learn which."""
    values, edges = (_real("x", each) for each in arrays_of([x, bins]))
    if edges.ndim != 1:
        raise errors.ValueError(f"digitize: `bins` has the shape {edges.shape}. Give a vector of edges.")
    rises, falls = edges[1:] > edges[:-1], edges[1:] < edges[:-1]
    moves = edges[1:] != edges[:-1]
    # As in NumPy, the first move decides, and one to or from NaN is a fall.
    starts_down = (moves & ~rises & (moves.cumsum() == 1)).any()
    is_falling, is_mixed = _core.stack(
        [starts_down, _core.where(starts_down, rises, falls).any()], 0
    ).tolist()
    if is_mixed:
        raise errors.ValueError("digitize: the edges in `bins` must rise or fall. Sort them.")
    if is_falling:
        return edges.size - _core.searchsorted(edges[::-1], values, not right, None)
    return _core.searchsorted(edges, values, not right, None)
