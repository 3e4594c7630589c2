"""Filters that pick among each element's neighbours, or give them to a user's kernel."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterator

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, axes_of, axis_of, cast, host_of, integer
from ..._base.types import FLOAT64, ArrayLike, Axes, HostArray, Varied, is_complex
from ..._core import Array
from . import _windows
from ._linear import in_turn
from ._windows import ImageError, Output, deliver, extended, for_each_axis, result_type

_LARGEST_NETWORK = 25
_MOST_SORTED_AT_ONCE = 1 << 26


def real_image(input: ArrayLike) -> Array:
    if is_complex(image := array_of(input)):
        raise errors.TypeError("Complex type not supported, since it has no order. Take `.real` or `abs`.")
    return image


def _holding(image: Array, mode: str, cval: float) -> Array:
    """The image in a type that also holds what lies beyond its edges."""
    _windows.check_mode(mode)
    if "constant" not in mode or image.dtype.kind in "fV":
        return image
    low, high = (0, 1) if image.dtype.kind == "b" else (np.iinfo(image.dtype).min, np.iinfo(image.dtype).max)
    return image if low <= cval <= high and cval == int(cval) else cast(image, FLOAT64)


def footprint_of(size: Varied, footprint: ArrayLike | None, count: int) -> HostArray:
    if footprint is None:
        if size is None:
            raise ImageError("There is no footprint or size for the filter. Give one.")
        return np.ones([int(each) for each in for_each_axis("size", size, count)], bool)
    if not (table := host_of(footprint).astype(bool)).any():
        raise errors.ValueError("The footprint is all zeros, so it has no neighbour to pick.")
    return table


def _extreme1d(
    is_greatest: bool,
    input: ArrayLike,
    size: int,
    axis: int,
    output: Output,
    mode: str,
    cval: float,
    origin: int,
) -> Array:
    image = real_image(input)
    footprint, origins = _windows.over_all_axes(
        "size", np.ones(max(size, 0), bool), origin, [axis_of("A filter", axis, image.ndim)], image.ndim
    )
    padded = extended(_holding(image, mode, cval), footprint.shape, origins, mode, cval)
    return deliver(_windows.extreme(padded, footprint, is_greatest), output, result_type(output, image))


def extreme_filter(
    is_greatest: bool,
    input: ArrayLike,
    size: Varied,
    footprint: ArrayLike | None,
    structure: ArrayLike | None,
    output: Output,
    mode: Varied,
    cval: float,
    origin: Varied,
    axes: Axes,
) -> Array:
    """The greatest of the neighbours plus `structure`, or the least of them less it."""
    image = real_image(input)
    chosen = axes_of("A filter", axes, image.ndim)
    heights = None if structure is None else host_of(structure, FLOAT64)
    table = footprint_of(size if heights is None else heights.shape, footprint, len(chosen))
    if heights is None and table.all() and table.ndim == len(chosen):
        settings = zip(
            chosen,
            table.shape,
            for_each_axis("mode", mode, len(chosen)),
            for_each_axis("origin", origin, len(chosen)),
            strict=True,
        )
        filters = [
            functools.partial(
                _extreme1d, is_greatest, size=length, axis=axis, mode=edge, cval=cval, origin=shift
            )
            for axis, length, edge, shift in settings
            if length > 1
        ]
        return in_turn(image, output, filters)
    if heights is not None and heights.shape != table.shape:
        raise ImageError(
            f"The structure and the footprint need one shape, got {heights.shape} and {table.shape}."
        )
    table, origins = _windows.over_all_axes("footprint", table, origin, chosen, image.ndim)
    _windows.check_mode(mode)
    # As in SciPy, what lies beyond the edges has the image's type here.
    padded = extended(
        image,
        table.shape,
        origins,
        mode,
        np.asarray(cval).astype(image.dtype)[()] if "constant" in mode else 0,
    )
    if heights is not None:
        padded, heights = cast(padded, FLOAT64), (heights if is_greatest else -heights).reshape(table.shape)
        if image.dtype.kind in "iu":  # SciPy gives each height but the first the image's type.
            heights = np.where(table.cumsum().reshape(table.shape) > 1, np.trunc(heights), heights)
    return deliver(_windows.extreme(padded, table, is_greatest, heights), output, result_type(output, image))


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """The least of `size` neighbours along one axis."""
    return _extreme1d(False, input, size, axis, output, mode, cval, origin)


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """The greatest of `size` neighbours along one axis."""
    return _extreme1d(True, input, size, axis, output, mode, cval, origin)


def minimum_filter(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The least of the neighbours in a box of `size`, or in a `footprint`."""
    return extreme_filter(False, input, size, footprint, None, output, mode, cval, origin, axes)


def maximum_filter(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The greatest of the neighbours in a box of `size`, or in a `footprint`."""
    return extreme_filter(True, input, size, footprint, None, output, mode, cval, origin, axes)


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


def _prepared(
    input: ArrayLike,
    size: Varied,
    footprint: ArrayLike | None,
    mode: str,
    cval: float,
    origin: Varied,
    axes: Axes,
) -> tuple[Array, Array, HostArray]:
    image = real_image(input)
    chosen = axes_of("A filter", axes, image.ndim)
    table = footprint_of(size, footprint, len(chosen))
    if footprint is None:
        table = table.transpose(np.argsort(chosen))
    table, origins = _windows.over_all_axes("footprint", table, origin, chosen, image.ndim)
    return image, extended(_holding(image, mode, cval), table.shape, origins, mode, cval), table


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The neighbour that has this place in their rising order."""
    image, padded, table = _prepared(input, size, footprint, mode, cval, origin, axes)
    if not -table.sum() <= integer("`rank`", rank) < table.sum():
        raise ImageError(f"The rank {rank} is not within the {table.sum()} elements of the footprint.")
    return deliver(_ranked(padded, table, rank), output, result_type(output, image))


def median_filter(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The middle one of the neighbours, or the greater of the middle two."""
    return percentile_filter(input, 50, size, footprint, output, mode, cval, origin, axes)


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The neighbour below which this percentage of them lie. A negative one counts from the top."""
    image, padded, table = _prepared(input, size, footprint, mode, cval, origin, axes)
    if not -100 <= percentile <= 100:
        raise ImageError(f"The percentile {percentile} is invalid. Give one from -100 to 100.")
    rank = min(int(table.sum() * (percentile + 100 * (percentile < 0)) / 100), table.sum() - 1)
    return deliver(_ranked(padded, table, int(rank)), output, result_type(output, image))


@functools.lru_cache(maxsize=64)
def _calling(kernel: xp.RawKernel, parameters: str, call: str) -> xp.ElementwiseKernel:
    """The user's kernel becomes a function, which each thread calls."""
    if not isinstance(kernel, xp.RawKernel):
        raise errors.TypeError(
            f"`function` wants a kernel, got a {type(kernel).__name__}. Write it as a RawKernel."
        )
    function = re.sub(r"\b__global__\b", "__device__", kernel.code)
    return xp.ElementwiseKernel(
        "raw float64 x, int64 n, int64 m",
        parameters,
        f"{kernel.name}({call})",
        preamble=function,
        options=kernel.options,
    )


def generic_filter(
    input: ArrayLike,
    function: xp.RawKernel | xp.ReductionKernel,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """A ReductionKernel of each neighbourhood, or a RawKernel `(const double* x, int count, double* y)`."""
    image, padded, table = _prepared(input, size, footprint, mode, cval, origin, axes)
    dtype, values = result_type(output, image), _windows.neighbours(cast(padded, FLOAT64), table).copy()
    if isinstance(function, xp.ReductionKernel):
        return deliver(function._of_rows(values, dtype), output, dtype)
    results = xp.zeros_like(image, FLOAT64, "C")
    return deliver(
        _calling(function, "float64 y", "&x[i * n], n, &y")(values, values.shape[-1], 0, results),
        output,
        dtype,
    )


def generic_filter1d(
    input: ArrayLike,
    function: xp.RawKernel,
    filter_size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """A RawKernel `(const double* x, long x_length, double* y, long y_length)` of each extended line."""
    image, padded, _ = _prepared(input, filter_size, None, mode, cval, origin, axis)
    kernel = _calling(function, "raw float64 y", "&x[i * n], n, &y[i * m], m")
    lines, results = (
        xp.moveaxis(padded, axis, -1).astype(FLOAT64, "C"),
        xp.zeros_like(xp.moveaxis(image, axis, -1), FLOAT64, "C"),
    )
    kernel(lines, lines.shape[-1], results.shape[-1], results, size=math.prod(lines.shape[:-1]))
    return deliver(xp.moveaxis(results, -1, axis), output, result_type(output, image))
