"""NumPy's `histogram`. The host places the edges, and the device counts the elements between them."""

from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _core, errors
from ._core import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_Range = tuple[float | Array, float | Array]


def _real(name: str, array: Array) -> Array:
    if array.dtype.kind == "c":
        raise errors.TypeError(f"histogram: `{name}` is complex, so it has no order. Take `.real` or `abs`.")
    stand_ins = {_core.bool: _core.uint8, _core.bfloat16: _core.float32}
    return array.astype(stand_ins.get(array.dtype, array.dtype), copy=False)


def _equal_edges(values: Array, count: Any, ends: _Range | None) -> Array:  # noqa: ANN401
    """NumPy's own, whose type and rounding depend on nothing but the type and the extremes of the values."""
    import numpy as np

    extremes = (
        values[:0] if ends is not None or values.size == 0 else _core.stack([values.min(), values.max()])
    )
    host_ends: Any = (
        None if ends is None else [end.numpy()[()] if isinstance(end, Array) else end for end in ends]
    )
    sample = extremes.numpy()
    try:
        edges = np.histogram_bin_edges(sample, count, host_ends)
    except ValueError as error:
        raise errors.ValueError(
            f"histogram: {str(error).rstrip('.')}. Give a finite, rising `range` with room for the bins."
        ) from None
    return _core.asarray(edges, device=values.device)


def _edges(values: Array, bins: "SupportsIndex | ArrayLike", ends: _Range | None) -> Array:
    import numpy as np

    if isinstance(bins, str):
        raise errors.TypeError(
            f"histogram: there is no rule {bins!r} for `bins`. Give a count, or the edges."
        )
    given = bins if isinstance(bins, Array) else np.asarray(bins)
    if given.ndim == 0:
        if given.dtype.kind not in "iu":
            raise errors.TypeError(f"histogram: `bins` is {bins}. Give a whole number, or the edges.")
        if (count := int(given)) < 1:
            raise errors.ValueError(f"histogram: `bins` is {count}. Ask for at least one.")
        return _equal_edges(values, count, ends)
    if given.ndim != 1 or given.size == 0:
        raise errors.ValueError(f"histogram: `bins` has the shape {given.shape}. Give a vector of edges.")
    edges = _real("bins", _core.asarray(given, device=values.device))
    if (given[:-1] > given[1:]).any():
        raise errors.ValueError("histogram: the edges in `bins` must not decrease. Sort them.")
    return edges


def _totals(labels: Array, weights: Array | None, length: int) -> Array:
    """The count of each label, or the sum of its weights in the widest type of their kind."""
    if weights is None or weights.dtype.kind not in "biuc":
        return _core.bincount(labels, weights, length)
    if weights.dtype.kind == "c":
        totals = _core.empty(length, _core.complex128, device=labels.device)
        totals.real, totals.imag = (_totals(labels, part, length) for part in (weights.real, weights.imag))
    else:
        totals = _core.zeros(length, _core.int64, device=labels.device)
        _core.scatter_add(totals, labels, weights)
    return totals


def histogram(
    a: "Array | ArrayLike",
    bins: "SupportsIndex | ArrayLike" = 10,
    range: _Range | None = None,
    density: bool | None = None,
    weights: "Array | ArrayLike | None" = None,
) -> tuple[Array, Array]:
    """The count of elements in each bin, or the sum of their `weights`, and the bins' edges.

    `bins` is the edges, or a count of equal bins over `range`, by default from the least element to the
    greatest. The last bin includes its right edge. With `density`, the result integrates to 1.
    """
    array = _core.asarray(a)
    if weights is not None:
        weights = _core.asarray(weights, device=array.device)
        if weights.shape != array.shape:
            raise errors.ValueError(
                f"histogram: the weights have the shape {weights.shape} and the array {array.shape}."
                " They must be equal."
            )
        weights = weights.reshape(-1)
    values = _real("a", array).reshape(-1)
    edges = _edges(values, bins, range)

    # The first label is for what lies below the bins, and the last for what lies above them or is NaN.
    labels = _core.where(values == edges[-1], edges.size - 1, _core.searchsorted(edges, values, "right"))
    if edges.size < 1 << 16:
        labels = labels.astype(_core.uint16)  # They are stored, and read twice.
    totals = _totals(labels, weights, edges.size + 1)[1:-1]
    totals = totals.astype(_core.int64 if weights is None else weights.dtype)
    if density:
        return totals / _core.diff(edges).astype(_core.float64) / totals.sum(), edges
    return totals, edges
