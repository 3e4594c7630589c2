"""Erosion, dilation, and what is made of them."""

from __future__ import annotations

import itertools

import numpy as np

from ... import _core
from ... import _namespace as xp
from ..._base.arguments import array_of, axes_of, cast, host_of, integer
from ..._base.types import ArrayLike, Axes, HostArray, Varied
from ..._core import Array
from . import _windows
from ._ranks import extreme_filter, footprint_of, real_image
from ._windows import ImageError, Output, deliver, for_each_axis, result_type

_STEPS_BETWEEN_WAITS = 8


def connecting(rank: int, connectivity: int) -> HostArray:
    return np.asarray(abs(np.indices([3] * max(rank, 0)) - 1).sum(0) <= max(connectivity, 1))


def generate_binary_structure(rank: int, connectivity: int) -> Array:
    """The neighbours, in a box of three along each axis, that differ along at most `connectivity` axes."""
    return xp.asarray(connecting(rank, connectivity))


def iterate_structure(structure: ArrayLike, iterations: int, origin: Varied = None) -> Varied:
    """The structure dilated with itself, to act as it would `iterations` times; and any `origin` for that."""
    table = array_of(structure)
    if iterations < 2:
        return table.copy()
    grown = xp.pad(
        cast(table, bool),
        [[(iterations - 1) * each for each in (size // 2, (size - 1) // 2)] for size in table.shape],
    )
    grown = binary_dilation(grown, table, iterations - 1)
    return (
        grown
        if origin is None
        else (grown, [iterations * each for each in for_each_axis("origin", origin, table.ndim)])
    )


def _binary(
    dilates: bool,
    input: ArrayLike,
    structure: Varied,
    iterations: int,
    mask: ArrayLike | None,
    output: Output,
    border_value: int,
    origin: Varied,
    axes: Axes,
) -> Array:
    image = cast(real_image(input), bool)
    chosen = axes_of("A binary filter", axes, image.ndim)
    if structure is None:
        structure = connecting(len(chosen), 1)
    elif isinstance(structure, int) or (isinstance(structure, tuple) and np.ndim(structure) == 1):
        structure = np.ones(for_each_axis("structure", structure, len(chosen)))
    footprint, origins = _windows.over_all_axes(
        "structure", host_of(structure).astype(bool), origin, chosen, image.ndim
    )
    if dilates:
        footprint, origins = np.flip(footprint), _windows.mirrored(origins, footprint.shape)
    changeable = None if mask is None else cast(array_of(mask, image), bool)
    if changeable is not None and changeable.shape != image.shape:
        raise ImageError(
            f"The mask has the shape {changeable.shape}, and the image {image.shape}. They must be equal."
        )
    for turn in range(iterations) if integer("`iterations`", iterations) >= 1 else itertools.count():
        if iterations != 1:  # Then all steps share one kernel. Fused, each run of them would compile its own.
            image = image.eval()
        padded = _windows.extended(image, footprint.shape, origins, "constant", bool(border_value))
        stepped = (
            _windows.extreme(padded, footprint, dilates)
            if footprint.any()
            else xp.full_like(image, not dilates)
        )
        before, image = image, stepped if changeable is None else _core.where(changeable, stepped, image)
        if (turn + 1) % _STEPS_BETWEEN_WAITS == 0 and (image == before).all():
            break
    return deliver(image, output, result_type(output if isinstance(output, Array) else bool, image))


def binary_erosion(
    input: ArrayLike,
    structure: Varied = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Varied = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Whether all of the structure lies on nonzero elements. `iterations=0` goes on until nothing changes."""
    return _binary(False, input, structure, iterations, mask, output, border_value, origin, axes)


def binary_dilation(
    input: ArrayLike,
    structure: Varied = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Varied = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """The structure stamped at each nonzero element. Only those under `mask` change."""
    return _binary(True, input, structure, iterations, mask, output, border_value, origin, axes)


def binary_opening(
    input: ArrayLike,
    structure: Varied = None,
    iterations: int = 1,
    output: Output = None,
    origin: Varied = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """An erosion, and then a dilation."""
    eroded = _binary(False, input, structure, iterations, mask, None, border_value, origin, axes)
    return _binary(True, eroded, structure, iterations, mask, output, border_value, origin, axes)


def binary_closing(
    input: ArrayLike,
    structure: Varied = None,
    iterations: int = 1,
    output: Output = None,
    origin: Varied = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """A dilation, and then an erosion."""
    dilated = _binary(True, input, structure, iterations, mask, None, border_value, origin, axes)
    return _binary(False, dilated, structure, iterations, mask, output, border_value, origin, axes)


def binary_hit_or_miss(
    input: ArrayLike,
    structure1: Varied = None,
    structure2: Varied = None,
    output: Output = None,
    origin1: Varied = 0,
    origin2: Varied = None,
    *,
    axes: Axes = None,
) -> Array:
    """Where the first structure lies on nonzero elements, and the second, by default the rest, on zeros."""
    image = cast(real_image(input), bool)
    hits = (
        connecting(len(axes_of("binary_hit_or_miss", axes, image.ndim)), 1)
        if structure1 is None
        else host_of(structure1)
    )
    misses = np.logical_not(hits) if structure2 is None else structure2
    found = _binary(False, image, hits, 1, None, None, 0, origin1, axes)
    found &= _binary(False, ~image, misses, 1, None, None, 1, origin1 if origin2 is None else origin2, axes)
    return deliver(found, output, result_type(output if isinstance(output, Array) else bool, image))


def binary_propagation(
    input: ArrayLike,
    structure: Varied = None,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Dilates within the mask until nothing changes."""
    return _binary(True, input, structure, 0, mask, output, border_value, origin, axes)


def binary_fill_holes(
    input: ArrayLike,
    structure: Varied = None,
    output: Output = None,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """All but the zeros that can be reached from the border."""
    empty = ~cast(real_image(input), bool)
    outside = _binary(True, xp.zeros_like(empty), structure, 0, empty, None, 1, origin, axes)
    return deliver(~outside, output, result_type(output if isinstance(output, Array) else bool, empty))


def grey_erosion(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The least of the neighbours, each less the structure."""
    return extreme_filter(False, input, size, footprint, structure, output, mode, cval, origin, axes)


def grey_dilation(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The greatest of the neighbours, each plus the flipped structure."""
    image = real_image(input)
    count = len(axes_of("grey_dilation", axes, image.ndim))
    heights = None if structure is None else np.flip(host_of(structure))
    table = np.flip(footprint_of(size if heights is None else heights.shape, footprint, count))
    origins = _windows.mirrored(for_each_axis("origin", origin, table.ndim), table.shape)
    return extreme_filter(True, image, None, table, heights, output, mode, cval, origins, axes)


def _difference(first: Array, second: Array, output: Output) -> Array:
    dtype = result_type(output, first)
    return deliver(first ^ second if first.dtype == second.dtype == bool else first - second, output, dtype)


def grey_opening(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """An erosion, and then a dilation."""
    eroded = grey_erosion(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    return grey_dilation(eroded, size, footprint, structure, output, mode, cval, origin, axes=axes)


def grey_closing(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """A dilation, and then an erosion."""
    dilated = grey_dilation(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    return grey_erosion(dilated, size, footprint, structure, output, mode, cval, origin, axes=axes)


def morphological_gradient(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The dilation less the erosion."""
    dilated = grey_dilation(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    eroded = grey_erosion(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    return _difference(dilated, eroded, output)


def morphological_laplace(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The dilation plus the erosion, less twice the image."""
    dilated = grey_dilation(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    eroded = grey_erosion(input, size, footprint, structure, None, mode, cval, origin, axes=axes)
    return _difference(dilated + eroded - array_of(input), array_of(input), output)


def white_tophat(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The image less its opening."""
    dtype = result_type(output, array_of(input))
    opened = grey_opening(input, size, footprint, structure, dtype, mode, cval, origin, axes=axes)
    return _difference(array_of(input), opened, output)


def black_tophat(
    input: ArrayLike,
    size: Varied = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Varied = "reflect",
    cval: float = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Its closing less the image."""
    dtype = result_type(output, array_of(input))
    closed = grey_closing(input, size, footprint, structure, dtype, mode, cval, origin, axes=axes)
    return _difference(closed, array_of(input), output)
