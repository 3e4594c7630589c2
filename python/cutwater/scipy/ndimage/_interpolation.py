"""An image's values between its elements, by splines of order 0 to 5.

A spline's coefficients come from the image by a filter. Its value at a point is then a weighted sum of the
`order + 1` coefficients around it along each axis. Where each axis's coordinates depend on it alone, as in
a zoom or a shift, the axes are interpolated one after another.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import along, array_of, axes_of, cast, counting, host_of, integers
from ..._base.types import FLOAT64, INT64, ArrayLike, DType, HostArray, Shape, Varied, kind, real_type
from ..._core import Array
from ._filters import filtered
from ._linear import correlate1d, line_filter
from ._windows import ImageError, Output, check_mode, deliver, for_each_axis, result_type, working_type

# How far each order's filter reaches before its weights are below the precision of float64.
_REACHES = {2: 22, 3: 29, 4: 38, 5: 45}
# SciPy's margin for the modes that the filter has no exact form of.
_MARGIN = 12
_MOST_UNROLLED = 16


def _spline(distance: Varied, order: int) -> Varied:
    """The centred B-spline, of an array or of a number."""
    total: Varied = 0
    for knot in range(order // 2 + 1):
        rest = (order + 1) / 2 - knot - distance
        power = functools.reduce(lambda product, _: product * rest, range(order - 1), rest * (rest > 0))
        total = total + (-1) ** knot * math.comb(order + 1, knot) / math.factorial(order) * power
    return total


@functools.cache
def _prefilter_weights(order: int) -> HostArray:
    """The inverse of sampling the spline at whole numbers."""
    length = 256
    sampled = [_spline(min(at, length - at), order) for at in range(length)]
    response = np.fft.irfft(1 / np.fft.rfft(sampled))
    return response[abs(np.arange(-_REACHES[order], _REACHES[order] + 1))]


def _check(order: int, mode: str) -> None:
    check_mode(mode)
    if order not in range(6):
        raise ImageError(f"The spline order {order} is not supported. Give one from 0 to 5.")


def _extension(mode: str) -> str:
    """How a spline's coefficients go on beyond the edges."""
    return {
        "reflect": "reflect",
        "grid-mirror": "reflect",
        "nearest": "reflect",
        "grid-wrap": "grid-wrap",
    }.get(mode, "mirror")


def spline_filter1d(
    input: ArrayLike, order: int = 3, axis: int = -1, output: Output = np.float64, mode: str = "mirror"
) -> Array:
    """The coefficients of the spline through the elements along one axis."""
    _check(order, mode)
    return correlate1d(input, _prefilter_weights(order) if order > 1 else [1], axis, output, _extension(mode))


def spline_filter(
    input: ArrayLike, order: int = 3, output: Output = np.float64, mode: str = "mirror"
) -> Array:
    """`spline_filter1d` along each axis."""
    _check(order, mode)
    if order < 2:
        raise ImageError(f"A spline of order {order} needs no filter. Give an order from 2 to 5.")
    image = array_of(input)
    filters = [
        line_filter(image, _prefilter_weights(order), axis, _extension(mode)) for axis in range(image.ndim)
    ]
    return filtered(image, filters, output, 0)


def _folded(place: Array, length: int, mode: str) -> Array:
    """A coordinate or an index, brought from beyond the edges to where the same value lies."""
    if mode == "nearest" or length == 1:
        return xp.clip(place, 0, length - 1)
    if mode == "mirror":
        inside = length - 1 - abs(place % (2 * length - 2) - (length - 1))
    elif mode in ("reflect", "grid-mirror"):
        place_in_period = place % (2 * length)
        inside = _core.where(place_in_period < length, place_in_period, 2 * length - 1 - place_in_period)
    elif mode == "wrap":  # Its first and last elements are one point.
        inside = _core.where(place < 0, length - 1 - -place % (length - 1), place % (length - 1))
    else:
        inside = place % length
    return _core.where((place < 0) | (place > length - 1), inside, place)


class _Tap(NamedTuple):
    position: Array
    weight: Varied
    is_inside: Varied


class _Spline:
    """An image, ready to be interpolated along some of its axes."""

    def __init__(
        self,
        input: ArrayLike,
        output: Output,
        order: int,
        mode: str,
        cval: complex,
        prefilter: bool,
        axes: Sequence[int] | None = None,
    ) -> None:
        _check(order, mode)
        image = array_of(input)
        if image.ndim == 0:
            raise ImageError("A 0-d array has nothing to interpolate between.")
        self.output, self.order, self.mode, self.cval = output, order, mode, cval
        self.dtype: DType = result_type(output, image)
        self.axes = range(image.ndim) if axes is None else axes
        # Picking the nearest element needs no arithmetic, so wide integers keep their digits.
        is_exact = (
            order == 0
            and kind(image) in "iu"
            and image.dtype == self.dtype
            and ("constant" not in mode or cval == 0)
        )
        self.values = image if is_exact else cast(image, working_type(image, self.dtype))
        self.cval = 0 if is_exact else cval
        self.margin = _MARGIN if prefilter and order > 1 and mode in ("nearest", "grid-constant") else 0
        if self.margin:
            widths = [(self.margin * (axis in self.axes),) * 2 for axis in range(image.ndim)]
            self.values = (
                xp.pad(self.values, widths, "edge")
                if mode == "nearest"
                else xp.pad(self.values, widths, constant_values=cval)
            )
        for axis in self.axes if prefilter and order > 1 else ():
            self.values = spline_filter1d(self.values, order, axis, self.values.dtype, mode)

    def tap(self, place: Array, axis: int, number: Varied) -> _Tap:
        """One of the `order + 1` coefficients around each coordinate. `number` may be an array of them."""
        length, place = self.values.shape[axis], place + self.margin
        is_inside: Varied = (place >= 0) & (place <= length - 1) if self.mode == "constant" else True
        if "constant" not in self.mode and self.mode != "nearest":
            place = _folded(place, length, self.mode)
        knot = xp.floor(place if self.order % 2 else place + 0.5) - self.order // 2 + number
        weight = (
            cast(_spline(abs(place - knot), self.order), real_type(self.values.dtype)) if self.order else 1
        )
        if self.mode == "grid-constant":
            is_inside = (knot >= 0) & (knot < length)
        is_clamped = self.mode in ("nearest", "grid-constant") or (
            self.order < 2 and self.mode in ("constant", "mirror", "wrap")
        )
        index = _folded(cast(knot, INT64), length, "nearest" if is_clamped else _extension(self.mode))
        return _Tap(index, weight, is_inside)

    def at(self, coordinates: Sequence[Array]) -> Array:
        """The coordinates broadcast, and stand for the interpolated axes. Any other axes come last."""
        values = xp.moveaxis(self.values, self.axes, range(len(self.axes)))
        spare = (..., *[None] * (values.ndim - len(self.axes)))

        def term(places: Sequence[Array], numbers: Sequence[Varied]) -> Array:
            taps = [self.tap(*each) for each in zip(places, self.axes, numbers, strict=True)]
            picked = values[tuple(tap.position for tap in taps)]
            if "constant" in self.mode:
                picked = _core.where(
                    functools.reduce(_core.bitwise_and, (tap.is_inside for tap in taps))[spare],
                    picked,
                    self.cval,
                )
            return (
                picked * functools.reduce(_core.multiply, (tap.weight for tap in taps))[spare]
                if self.order
                else picked
            )

        count, rank = self.order + 1, len(self.axes)
        if count**rank <= _MOST_UNROLLED:
            total = functools.reduce(
                _core.add, (term(coordinates, each) for each in itertools.product(range(count), repeat=rank))
            )
        else:
            depth = max(each.ndim for each in coordinates)
            numbers = [along(counting(count, values), axis, rank + depth) for axis in range(rank)]
            total = term(coordinates, numbers).sum(tuple(range(rank)))
        return self._outside_set(
            total, [(place[spare], axis) for place, axis in zip(coordinates, self.axes, strict=True)]
        )

    def mapped(self, matrix: HostArray, offsets: Sequence[float], shape: Sequence[int]) -> Array:
        """At `matrix @ o + offsets`, for each index `o` of the shape. A plane has a kernel of its own."""
        rows = [[*row, float(offset)] for row, offset in zip(matrix.tolist(), offsets, strict=True)]
        if self.mode == "constant" and matrix.shape == (2, 2) and isinstance(self.cval, int | float):
            result = _core.resample(self.values, rows, shape[0], shape[1], int(self.order), self.cval)
            if result is not None:
                return result
        grids = [along(each, axis, len(shape)) for axis, each in enumerate(_counts(shape, self.values))]
        return self.at(
            [
                functools.reduce(_core.add, (grid * factor for grid, factor in zip(grids, row, strict=True)))
                + offset
                for *row, offset in rows
            ]
        )

    def on_grid(self, coordinates: Sequence[Array]) -> Array:
        """At every combination of a vector of coordinates for each axis."""
        total, rank = self.values, self.values.ndim
        for axis, places in enumerate(coordinates):
            terms = []
            for tap in (self.tap(places, axis, number) for number in range(self.order + 1)):
                picked = xp.take(total, tap.position, axis)
                if self.mode == "grid-constant":
                    picked = _core.where(along(tap.is_inside, axis, rank), picked, self.cval)
                terms.append(picked * along(tap.weight, axis, rank) if self.order else picked)
            total = functools.reduce(_core.add, terms)
        return self._outside_set(
            total, [(along(places, axis, rank), axis) for axis, places in enumerate(coordinates)]
        )

    def _outside_set(self, total: Array, places: Sequence[tuple[Array, int]]) -> Array:
        for place, axis in places if self.mode == "constant" else ():
            total = _core.where((place >= 0) & (place <= self.values.shape[axis] - 1), total, self.cval)
        return total

    def finished(self, total: Array) -> Array:
        """Integers are rounded, with halves away from zero, and kept within their type."""
        if kind(self.dtype) in "iu" and kind(total) == "f":
            limits = np.iinfo(self.dtype)
            total = xp.clip(
                _core.where(total > 0, total + 0.5, total - 0.5), float(limits.min), float(limits.max)
            )
        return deliver(total, self.output, self.dtype, is_new=True)


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The image's values at points, whose coordinates run along the first axis of `coordinates`."""
    spline = _Spline(input, output, order, mode, cval, prefilter)
    places = array_of(coordinates, spline.values)
    if kind(places) == "c":
        raise errors.TypeError("The coordinates are complex. Take `.real`.")
    if places.ndim < 1 or len(places) != spline.values.ndim:
        raise ImageError(
            f"The coordinates need a row for each of {spline.values.ndim} axes, got {places.shape}."
        )
    return spline.finished(spline.at([cast(each, FLOAT64) for each in xp.unstack(places)]))


def _counts(shape: Sequence[int], beside: Array) -> list[Array]:
    return [cast(counting(length, beside), FLOAT64) for length in shape]


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: Varied = 0.0,
    output_shape: Shape | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    texture_memory: bool = False,
) -> Array:
    """At each index `o` of the result, the image's value at `matrix @ o + offset`.

    The matrix may be a vector for its diagonal, or hold the offset in a last column.
    """
    image, table = array_of(input), host_of(matrix, FLOAT64)
    model = output if isinstance(output, Array) else image
    shape = model.shape if output_shape is None else integers("`output_shape`", output_shape)
    spline = _Spline(image, output, order, mode, cval, prefilter)
    if table.ndim == 2 and table.shape[1] == len(shape) + 1 and len(table) in (image.ndim, image.ndim + 1):
        if len(table) > image.ndim and table[-1].tolist() != [0] * len(shape) + [1]:
            raise errors.ValueError("The last row of a homogeneous matrix must be zeros, and then a one.")
        table, offset = table[: image.ndim, :-1], table[: image.ndim, -1]
    if table.shape not in ((image.ndim, len(shape)), (image.ndim,)) or (
        table.ndim == 1 and len(shape) != image.ndim
    ):
        raise ImageError(f"A matrix of shape {table.shape} does not map {len(shape)} axes to {image.ndim}.")
    offsets = for_each_axis("offset", offset, image.ndim)
    if table.ndim == 2:
        return spline.finished(spline.mapped(table, offsets, shape))
    places = zip(_counts(shape, image), table.tolist(), offsets, strict=True)
    return spline.finished(spline.on_grid([count * factor + float(start) for count, factor, start in places]))


def shift(
    input: ArrayLike,
    shift: Varied,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The image moved along each axis."""
    image = array_of(input)
    offsets = [-float(each) for each in for_each_axis("shift", shift, image.ndim)]
    return affine_transform(
        image, np.ones(image.ndim), offsets, image.shape, output, order, mode, cval, prefilter
    )


def zoom(
    input: ArrayLike,
    zoom: Varied,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """The image scaled along each axis. The outer elements' centres stay, or with `grid_mode` their edges."""
    image = array_of(input)
    factors = for_each_axis("zoom", zoom, image.ndim)
    shape = [round(length * float(factor)) for length, factor in zip(image.shape, factors, strict=True)]
    spline, places = _Spline(image, output, order, mode, cval, prefilter), []
    for count, length in zip(_counts(shape, image), image.shape, strict=True):
        if grid_mode:
            places.append((count + 0.5) * (length / max(count.size, 1)) - 0.5)
        else:  # Rounding must not take the last one beyond the edge.
            places.append(xp.minimum(count * ((length - 1) / max(count.size - 1, 1)), length - 1))
    return spline.finished(spline.on_grid(places))


def _cosine(degrees: float) -> float:
    """Exact for right angles."""
    return (
        round(math.cos(math.radians(degrees))) if degrees % 90 == 0 else math.cos(math.radians(degrees % 360))
    )


def rotate(
    input: ArrayLike,
    angle: float,
    axes: Shape = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """The image turned by degrees about its centre, in a plane of two axes. `reshape` cuts none off."""
    image = array_of(input)
    if len(plane := sorted(axes_of("rotate", axes, image.ndim))) != 2:
        raise errors.ValueError(f"rotate: the axes {axes} are no plane. Name two.")
    cosine, sine = _cosine(float(angle)), _cosine(float(angle) - 90)
    matrix = np.array([[cosine, sine], [-sine, cosine]], FLOAT64)
    given = np.array([image.shape[axis] for axis in plane])
    shape = (abs(matrix) @ given + 0.5).astype(int) if reshape else given
    offsets = (given - 1) / 2 - matrix @ ((shape - 1) / 2)
    spline = _Spline(image, output, order, mode, cval, prefilter, plane)
    return spline.finished(xp.moveaxis(spline.mapped(matrix, offsets, shape.tolist()), (0, 1), plane))
