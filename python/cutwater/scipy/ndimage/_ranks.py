"""Filters that pick among each element's neighbours, or give them to a user's kernel."""

from __future__ import annotations

import functools
import math
import re

import numpy as np

from ... import _namespace as xp
from ... import errors
from ..._base.arguments import array_of, axes_of, axis_of, cast, host_of, integer
from ..._base.types import FLOAT64, ArrayLike, Axes, HostArray, Varied, is_complex
from ..._core import Array
from . import _windows
from ._filters import Filter, filtered, holding
from ._windows import ImageError, Output, deliver, extended, for_each_axis, result_type


def real_image(input: ArrayLike) -> Array:
    if is_complex(image := array_of(input)):
        raise errors.TypeError("Complex type not supported, since it has no order. Take `.real` or `abs`.")
    return image


def footprint_of(size: Varied, footprint: ArrayLike | None, count: int) -> HostArray:
    if footprint is None:
        if size is None:
            raise ImageError("There is no footprint or size for the filter. Give one.")
        return np.ones([int(each) for each in for_each_axis("size", size, count)], bool)
    if not (table := host_of(footprint).astype(bool)).any():
        raise errors.ValueError("The footprint is all zeros, so it has no neighbour to pick.")
    return table


def _extreme_along(is_greatest: bool, image: Array, axis: int, size: int, mode: str, origin: int) -> Filter:
    footprint, origins = _windows.over_all_axes(
        "size", np.ones(max(size, 0), bool), origin, [axis_of("A filter", axis, image.ndim)], image.ndim
    )
    return Filter("rank", footprint, origins, mode, footprint.size - 1 if is_greatest else 0)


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
        filters = [_extreme_along(is_greatest, image, *each) for each in settings if each[1] > 1]
        return filtered(image, filters, output, cval)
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
    image = real_image(input)
    return filtered(image, [_extreme_along(False, image, axis, size, mode, origin)], output, cval)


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
    image = real_image(input)
    return filtered(image, [_extreme_along(True, image, axis, size, mode, origin)], output, cval)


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


def _windowed(
    input: ArrayLike, size: Varied, footprint: ArrayLike | None, origin: Varied, axes: Axes
) -> tuple[Array, HostArray, list[int]]:
    """The image, and the footprint and its origins over all the axes."""
    image = real_image(input)
    chosen = axes_of("A filter", axes, image.ndim)
    table = footprint_of(size, footprint, len(chosen))
    if footprint is None:
        table = table.transpose(np.argsort(chosen))
    return image, *_windows.over_all_axes("footprint", table, origin, chosen, image.ndim)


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
    image, table, origins = _windowed(input, size, footprint, origin, axes)
    count, place = int(table.sum()), integer("`rank`", rank)
    if not -count <= place < count:
        raise ImageError(f"The rank {rank} is not within the {count} elements of the footprint.")
    return filtered(image, [Filter("rank", table, origins, mode, place % count)], output, cval)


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
    image, table, origins = _windowed(input, size, footprint, origin, axes)
    if not -100 <= percentile <= 100:
        raise ImageError(f"The percentile {percentile} is invalid. Give one from -100 to 100.")
    count = int(table.sum())
    rank = min(int(count * (percentile + 100 * (percentile < 0)) / 100), count - 1)
    return filtered(image, [Filter("rank", table, origins, mode, rank)], output, cval)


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
    image, table, origins = _windowed(input, size, footprint, origin, axes)
    padded = extended(holding(image, mode, cval), table.shape, origins, mode, cval)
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
    image, table, origins = _windowed(input, filter_size, None, origin, axis)
    padded = extended(holding(image, mode, cval), table.shape, origins, mode, cval)
    kernel = _calling(function, "raw float64 y", "&x[i * n], n, &y[i * m], m")
    lines, results = (
        xp.moveaxis(padded, axis, -1).astype(FLOAT64, "C"),
        xp.zeros_like(xp.moveaxis(image, axis, -1), FLOAT64, "C"),
    )
    kernel(lines, lines.shape[-1], results.shape[-1], results, size=math.prod(lines.shape[:-1]))
    return deliver(xp.moveaxis(results, -1, axis), output, result_type(output, image))
