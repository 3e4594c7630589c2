"""What the filters share: an image's extension beyond its edges, its neighbourhoods, and `output`.

A neighbourhood of a few taps is written as shifted views of the padded image, which are read once. A
larger one is a reduction over a view of all windows, whose kernel does not grow with it.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, cast, integer
from ..._base.modules import warn
from ..._base.types import (
    FLOAT32,
    FLOAT64,
    DType,
    DTypeLike,
    HostArray,
    Varied,
    complex_type,
    is_complex,
    kind,
)
from ..._core import Array

Output: TypeAlias = "Array | DTypeLike"

MOST_SHIFTED_VIEWS = 49

PAD_MODES = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "grid-wrap": "wrap",
    "constant": "constant",
    "grid-constant": "constant",
}


class ImageError(errors.Error, RuntimeError):
    """A bad argument for which SciPy raises a RuntimeError."""


def check_mode(mode: str) -> None:
    if not isinstance(mode, str) or mode not in PAD_MODES:
        raise ImageError(f"The boundary mode cannot be {mode!r}. Choose from: {', '.join(PAD_MODES)}.")


def for_each_axis(name: str, value: Varied, count: int) -> list[Varied]:
    """From one for all, or a sequence."""
    value = value.tolist() if isinstance(value, Array | np.ndarray) else value
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    if len(values := list(value)) != count:
        raise ImageError(
            f"`{name}` has {len(values)} items. Give one for each of {count} axes, or one for all."
        )
    return values


def result_type(output: Output, image: Array, is_complex_result: bool = False) -> DType:
    is_complex_result = is_complex_result or is_complex(image)
    dtype = (
        image.dtype if output is None else output.dtype if isinstance(output, Array) else _core.dtype(output)
    )
    if not is_complex_result or is_complex(dtype):
        return dtype
    if isinstance(output, Array):
        raise ImageError(f"The result is complex, so `output` cannot hold {dtype}.")
    if output is not None:
        warn(f"The result is complex, so `output` is promoted from {dtype}.", UserWarning)
    return _core.result_type(dtype, np.complex64)


def working_type(image: Array, result: DType) -> DType:
    """As in SciPy it has 64 bits, unless the image and the result are both floating and narrower."""
    is_narrow = all(
        kind(each) in "fc" and _core.result_type(each, 1j) == np.complex64 for each in (image.dtype, result)
    )
    real = FLOAT32 if is_narrow else FLOAT64
    return complex_type(real) if is_complex(result) else real


def deliver(values: Array, output: Output, dtype: DType, is_new: bool = False) -> Array:
    """Always a new array, or `output`. Values that share memory with nothing of the user's need no copy."""
    if not isinstance(output, Array):
        result = cast(values, dtype)
        return result if is_new and result.is_contiguous else _core.astype(result, dtype)
    if output.shape != values.shape:
        raise ImageError(f"The result has the shape {values.shape}, but `output` has {output.shape}.")
    output[...] = cast(values, dtype)
    return output


def reach_before(size: int, origin: int) -> int:
    """How far a window starts before the element that it is for."""
    before = size // 2 + integer("`origin`", origin)
    if not 0 <= before < size:
        raise errors.ValueError(f"The origin {origin} is invalid: it lies outside a filter of size {size}.")
    return before


def extended(image: Array, sizes: Sequence[int], origins: Sequence[int], mode: str, cval: Varied) -> Array:
    """With the margins that windows of these sizes reach into."""
    check_mode(mode)
    beyond = cval if "constant" in mode else 0
    befores = [reach_before(size, origin) for size, origin in zip(sizes, origins, strict=True)]
    margins = [
        (before, size - 1 - before, beyond, beyond) for size, before in zip(sizes, befores, strict=True)
    ]
    return _core.pad(image, margins, PAD_MODES[mode] if image.size else "constant")


def shifted(padded: Array, sizes: Sequence[int], place: Sequence[int]) -> Array:
    """For each element, the one at this place in its window."""
    return padded[
        (
            *(
                slice(at, at + length - size + 1)
                for at, length, size in zip(place, padded.shape, sizes, strict=True)
            ),
            ...,
        )
    ]


def places_of(footprint: HostArray) -> list[list[int]]:
    return np.argwhere(footprint).tolist()


def all_windows(padded: Array, sizes: Sequence[int]) -> tuple[Array, list[int], tuple[int, ...]]:
    """A view of the windows along the axes where they exceed one element, their lengths, and their axes."""
    axes = [axis for axis, size in enumerate(sizes) if size != 1]
    lengths = [sizes[axis] for axis in axes]
    return _core.sliding_window_view(padded, lengths, axes), lengths, tuple(range(-len(axes), 0))


def weighted_sum(padded: Array, weights: HostArray) -> Array:
    """As in SciPy, an element whose weight is zero is not read, so it may be NaN."""
    places = places_of(weights)
    if not places:
        return xp.zeros_like(shifted(padded, weights.shape, [0] * weights.ndim), order="C")
    if len(places) <= MOST_SHIFTED_VIEWS:
        taps: list[Array] = [shifted(padded, weights.shape, at) * weights[tuple(at)].item() for at in places]
        return functools.reduce(_core.add, taps)
    windows, lengths, axes = all_windows(padded, weights.shape)
    factors = cast(array_of(weights.reshape(lengths), padded), padded.dtype)
    terms: Array = windows * factors
    return (terms if len(places) == weights.size else _core.where(factors == 0, 0, terms)).sum(axes)


def extreme(
    padded: Array, footprint: HostArray, is_greatest: bool, heights: HostArray | None = None
) -> Array:
    """The greatest or least element of each window's footprint, each plus its height."""
    places = places_of(footprint)
    if len(places) <= MOST_SHIFTED_VIEWS:
        taps = [shifted(padded, footprint.shape, place) for place in places]
        if heights is not None:
            taps = [tap + heights[tuple(place)].item() for tap, place in zip(taps, places, strict=True)]
        combine: Callable[[Array, Array], Array] = _core.maximum if is_greatest else _core.minimum
        return functools.reduce(combine, taps)
    windows, lengths, axes = all_windows(padded, footprint.shape)
    spare = shifted(padded, footprint.shape, places[0])[(..., *[None] * len(axes))]
    if heights is not None:
        windows, spare = (
            windows + array_of(heights.reshape(lengths), padded),
            spare + heights[tuple(places[0])].item(),
        )
    if len(places) != footprint.size:
        windows = _core.where(array_of(footprint.reshape(lengths), padded), windows, spare)
    return windows.max(axes) if is_greatest else windows.min(axes)


def neighbours(padded: Array, footprint: HostArray) -> Array:
    """The elements of each window's footprint, along a last axis."""
    windows = _core.sliding_window_view(padded, footprint.shape, None)
    return windows[(..., *np.nonzero(footprint))]


def over_all_axes(
    name: str, table: HostArray, origin: Varied, axes: Sequence[int], ndim: int
) -> tuple[HostArray, list[int]]:
    """Weights or a footprint for some axes, in rising order, and their origins, as those for all."""
    if table.ndim != len(axes) or table.size == 0:
        raise ImageError(
            f"`{name}` has the shape {table.shape}, but it needs elements along {len(axes)} axes."
        )
    origins = dict(zip(axes, for_each_axis("origin", origin, len(axes)), strict=True))
    lengths = iter(table.shape)
    return table.reshape([next(lengths) if axis in axes else 1 for axis in range(ndim)]), [
        origins.get(axis, 0) for axis in range(ndim)
    ]


def mirrored(origins: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """The origins of a flipped filter."""
    return [-origin - (size % 2 == 0) for origin, size in zip(origins, sizes, strict=True)]
