"""Running filters over an image: by a kernel for tiles where one suits, and else by array operations."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import cast
from ..._base.types import FLOAT32, FLOAT64, DType, HostArray, Varied, is_complex
from ..._core import Array
from . import _windows
from ._windows import Output, check_mode, deliver, extended, result_type, working_type

_LARGEST_NETWORK = 25
_MOST_SORTED_AT_ONCE = 1 << 26
# A smaller plane would leave most of a tile empty.
_LEAST_ROWS, _LEAST_COLUMNS = 16, 48


class Filter(NamedTuple):
    """One pass over an image. The table has all its axes, and holds weights or else a footprint.

    A 'line' is a sum along one axis. Unlike any other sum in SciPy, it may read where a weight is zero.
    """

    kind: Literal["sum", "line", "mean", "rank"]
    table: HostArray
    origins: Sequence[int]
    mode: str
    rank: int = 0


def holding(image: Array, mode: str, cval: float) -> Array:
    """The image in a type that also holds what lies beyond its edges."""
    check_mode(mode)
    if "constant" not in mode or image.dtype.kind in "fV":
        return image
    low, high = (0, 1) if image.dtype.kind == "b" else (np.iinfo(image.dtype).min, np.iinfo(image.dtype).max)
    return image if low <= cval <= high and cval == int(cval) else cast(image, FLOAT64)


def _comparisons(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's merge exchange, which sorts any values."""
    top = 1 << (count - 1).bit_length() >> 1
    for bit in (top >> level for level in range(top.bit_length())):
        for distance, side in [
            (bit, 0),
            *(((top >> level) - bit, bit) for level in range((top // bit).bit_length() - 1)),
        ]:
            yield from ((low, low + distance) for low in range(count - distance) if low & bit == side)


def _ranked(padded: Array, footprint: HostArray, rank: int) -> Array:
    places = _windows.places_of(footprint)
    if rank in (0, len(places) - 1):
        return _windows.extreme(padded, footprint, rank != 0)
    if len(places) <= _LARGEST_NETWORK:  # What does not lead to this rank is never computed.
        taps = [_windows.shifted(padded, footprint.shape, place) for place in places]
        for low, high in _comparisons(len(taps)):
            taps[low], taps[high] = _core.minimum(taps[low], taps[high]), _core.maximum(taps[low], taps[high])
        return taps[rank]
    result = xp.empty_like(_windows.shifted(padded, footprint.shape, places[0]), order="C")
    rows = max(_MOST_SORTED_AT_ONCE // (len(places) * max(math.prod(result.shape[1:]), 1)), 1)
    for start in range(0, len(result) if result.size else 0, rows):
        band = padded[start : start + rows + len(footprint) - 1]
        result[start : start + rows] = xp.sort(_windows.neighbours(band, footprint))[..., rank]
    return result


def _symmetry(each: Filter) -> int:
    """1 if a line's weights mirror each other, -1 if they do with the other sign, and else 0."""
    if each.kind not in ("line", "mean") or each.table.size % 2 == 0:
        return 0
    line, half = each.table.reshape(-1).tolist(), each.table.size // 2
    return 1 if line == line[::-1] else -1 if line[:half] == [-weight for weight in line[:half:-1]] else 0


def _paired_sum(padded: Array, weights: HostArray, symmetry: int) -> Array:
    """Weights that mirror each other share a multiplication."""
    line, half = weights.reshape(-1).tolist(), weights.size // 2
    taps = [_windows.shifted(padded, weights.shape, place) for place in np.ndindex(weights.shape)]
    total: Array = taps[half] * line[half]
    for at in range(half):
        total = total + (taps[at] + taps[-1 - at] if symmetry > 0 else taps[at] - taps[-1 - at]) * line[at]
    return total


def _composed(values: Array, each: Filter, cval: Varied) -> Array:
    padded = extended(values, each.table.shape, each.origins, each.mode, cval)
    if each.kind == "rank":
        return _ranked(padded, each.table, each.rank)
    if each.table.size <= _windows.MOST_SHIFTED_VIEWS and (symmetry := _symmetry(each)):
        total = _paired_sum(padded, each.table, symmetry)
    else:
        total = _windows.weighted_sum(padded, each.table)
    return total / each.table.size if each.kind == "mean" else total


def _on_planes(shape: tuple[int, ...], each: Filter) -> tuple[tuple[int, ...], tuple[object, ...]] | None:
    """The image's shape as a stack of planes that the filter lies in, and the filter as the core takes it."""
    sizes = each.table.shape
    check_mode(each.mode)
    befores = [_windows.reach_before(*pair) for pair in zip(sizes, each.origins, strict=True)]
    axes = [axis for axis, size in enumerate(sizes) if size > 1]
    if not axes or (each.kind == "rank" and not each.table.all()):
        return None
    if axes[0] >= len(shape) - 2:
        planes, window = (math.prod(shape[:-2]), *shape[-2:]), (*sizes[-2:], *befores[-2:])
    elif len(axes) == 1:
        axis = axes[0]
        planes = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
        window = sizes[axis], 1, befores[axis], 0
    else:
        return None
    if planes[1] < _LEAST_ROWS or planes[2] < _LEAST_COLUMNS:
        return None
    method: str = each.kind
    weights = each.table.reshape(-1).tolist() if method in ("sum", "line") else []
    if weights:
        method = {1: "even_sum", -1: "odd_sum"}.get(_symmetry(each), "sum" if all(weights) else "sparse_sum")
    return planes, (method, *window, weights, each.rank, _windows.PAD_MODES[each.mode])


def _tiled(image: Array, filters: Sequence[Filter], cval: Varied) -> Array | None:
    """None unless the kernel for tiles takes them all."""
    if image.dtype not in (FLOAT32, FLOAT64) or image.ndim < 2 or not filters:
        return None
    steps = [step for each in filters if (step := _on_planes(image.shape, each))]
    if len(steps) != len(filters):
        return None
    beyond, values = float(cval) if any("constant" in each.mode for each in filters) else 0, image
    for planes, group in itertools.groupby(steps, lambda step: step[0]):
        result = _core.filter_planes(_core.reshape(values, planes, None), [step[1] for step in group], beyond)
        if result is None:
            return None
        values = result
    return _core.reshape(values, image.shape, None)


def _once(image: Array, each: Filter, dtype: DType, cval: Varied) -> Array:
    values = (
        holding(image, each.mode, cval) if each.kind == "rank" else cast(image, working_type(image, dtype))
    )
    result = _tiled(values, [each], cval)
    return cast(_composed(values, each, cval) if result is None else result, dtype)


def filtered(image: Array, filters: Sequence[Filter], output: Output, cval: Varied) -> Array:
    """The filters in turn. As in SciPy, each one's result has the type of the last."""
    dtype = result_type(output, image, any(each.table.dtype.kind == "c" for each in filters))
    if isinstance(cval, complex) and not is_complex(image):
        error = errors.ValueError if is_complex(dtype) else errors.TypeError
        raise error("`cval` is complex, but the image is real.")
    result = _tiled(image, filters, cval) if image.dtype == dtype and len(filters) > 1 else None
    if result is None:
        result = image
        for each in filters:
            result = _once(result, each, dtype, cval)
    return deliver(result, output, dtype, is_new=bool(filters))
