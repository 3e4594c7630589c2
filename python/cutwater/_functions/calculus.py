"""Differences, slopes, integrals and interpolation of sampled values."""

from __future__ import annotations

import math

from .. import _core, errors
from .._base.arguments import (
    along,
    array_of,
    arrays_of,
    axes_of,
    axis_of,
    cast,
    complex_of,
    constant,
    expect_cast,
    integer,
    part,
)
from .._base.types import (
    FLOAT64,
    ArrayLike,
    Axes,
    Operand,
    Varied,
    inexact_type,
    is_complex,
    kind,
    working_type,
)
from .._core import Array
from .views import ndim, ravel

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapezoid", "trapz", "unwrap"]


def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """Each element less the one before it along the axis, `n` times over. A number to join is a layer."""
    array = array_of(a)
    if (n := integer("diff: `n`", n)) < 0:
        raise errors.ValueError(f"diff: the order is {n}, but it cannot be negative.")
    if array.ndim == 0:
        raise errors.ValueError("diff: a 0-d array has no axis to take differences along.")
    axis = axis_of("diff", axis, array.ndim)
    if n == 0:
        return array
    if prepend is not None or append is not None:
        layer = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
        parts = [array_of(each, array) for each in (prepend, array, append) if each is not None]
        array = _core.concat([each if each.ndim else _core.broadcast_to(each, layer) for each in parts], axis)
    for _ in range(min(n, array.shape[axis] + 1)):
        later, earlier = part(array, axis, slice(1, None)), part(array, axis, slice(-1))
        array = later != earlier if kind(array) == "b" else later - earlier
    return array


def ediff1d(arr: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> Array:
    """The differences of the flattened array, between `to_begin` and `to_end`."""
    vector = ravel(arr)
    parts = [
        ravel(array_of(each, vector))
        for each in (to_begin, vector[1:] - vector[:-1], to_end)
        if each is not None
    ]
    for each in parts:
        expect_cast("ediff1d", each.dtype, "the result", vector.dtype)
    return _core.concat([cast(each, vector.dtype) for each in parts], 0)


def _slope(start: Array, end: Array, distance: Varied) -> Array:
    """The rise may overflow where the slope does not."""
    if not isinstance(distance, Array) and abs(distance) > 1:
        return (end * 0.5 - start * 0.5) / (distance / 2)  # type: ignore[no-any-return]
    return (end - start) / distance  # type: ignore[no-any-return]


def _even_slopes(f: Array, axis: int, step: Varied, edge_order: int) -> list[Array]:
    """At the start, inside, and at the end."""

    def at(start: int, stop: int | None) -> Array:
        return cast(part(f, axis, slice(start, stop)), working_type(f.dtype))

    inside = _slope(at(0, -2), at(2, None), 2.0 * step)
    if edge_order == 1:
        return [_slope(at(0, 1), at(1, 2), step), inside, _slope(at(-2, -1), at(-1, None), step)]
    start = -1.5 / step * at(0, 1) + 2.0 / step * at(1, 2) - 0.5 / step * at(2, 3)
    return [start, inside, 0.5 / step * at(-3, -2) - 2.0 / step * at(-2, -1) + 1.5 / step * at(-1, None)]


def _uneven_slopes(f: Array, coordinates: Array, edge_order: int) -> list[Array]:
    """The slopes of the parabola through each three points, from their divided differences."""
    steps = along(diff(cast(coordinates, inexact_type(coordinates.dtype))), 0, f.ndim)
    chords = diff(f, axis=0) / steps
    bends = (chords[1:] - chords[:-1]) / (steps[1:] + steps[:-1])
    inside = chords[:-1] + bends * steps[:-1]
    if edge_order == 1:
        return [chords[:1], inside, chords[-1:]]
    return [chords[:1] - bends[:1] * steps[:1], inside, chords[-1:] + bends[-1:] * steps[-1:]]


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Varied:
    """The slope along each axis, by central differences. A spacing is a number, or the coordinates."""
    array = array_of(f)
    array = cast(array, inexact_type(array.dtype))
    axes = axes_of("gradient", axis, array.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise errors.TypeError(
            f"gradient: there are {len(spacings)} spacings for {len(axes)} axes. Give one each, or just one."
        )
    if edge_order not in (1, 2):
        raise errors.ValueError(f"gradient: `edge_order` is {edge_order}. Give 1 or 2.")
    slopes = []
    for each, spacing in zip(axes, spacings, strict=True):
        lines = _core.moveaxis(array, each, 0)
        if len(lines) <= edge_order:
            raise errors.ValueError(
                f"gradient: axis {each} needs at least {edge_order + 1} elements, and has {len(lines)}."
            )
        if ndim(spacing) == 0:
            parts = _even_slopes(array, each, spacing, edge_order)
        elif (coordinates := array_of(spacing, array)).shape == (len(lines),):
            pieces = _uneven_slopes(cast(lines, working_type(lines.dtype)), coordinates, edge_order)
            parts = [_core.moveaxis(piece, 0, each) for piece in pieces]
        else:
            raise errors.ValueError(
                f"gradient: coordinates of shape {coordinates.shape} do not fit an axis of {len(lines)}."
            )
        slopes.append(cast(_core.concat(parts, each), array.dtype))
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: Operand = 1.0, axis: int = -1) -> Array:
    """The integral along the axis, by straight lines between samples at `x`, or `dx` apart."""
    values = array_of(y)
    axis = axis_of("trapezoid", axis, values.ndim)
    if x is not None:
        points = array_of(x, values)
        dx = (
            along(diff(points), axis, values.ndim)
            if points.ndim == 1
            else diff(points, axis=axis - values.ndim)
        )
    return (dx * (part(values, axis, slice(1, None)) + part(values, axis, slice(-1))) / 2.0).sum(axis)


trapz = trapezoid


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi
) -> Array:
    """Adds whole periods, so that no step along the axis exceeds `discont`, by default half of one."""
    phases = array_of(p)
    steps = diff(phases, axis=axis)
    dtype = _core.result_type(steps, period)
    is_whole = kind(dtype) in "iu"
    half = period // 2 if is_whole else period / 2
    wrapped = (steps + half) % period - half
    if not is_whole or period % 2 == 0:
        wrapped = _core.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = _core.where(abs(steps) < (period / 2 if discont is None else discont), 0, wrapped - steps)
    if phases.size == 0:
        return _core.astype(phases, dtype)
    return cast(phases + _core.cumulative_sum(jumps, axis, None, True), dtype)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Operand | None = None,
    right: Operand | None = None,
    period: float | None = None,
) -> Array:
    """The values at `x` of straight lines through rising points `xp`, and `left` and `right` beyond them."""
    places, points, values = arrays_of([x, xp, fp])
    if is_complex(places) or is_complex(points):
        raise errors.TypeError("interp: `x` and `xp` must be real. Only `fp` may be complex.")
    if points.ndim != 1 or values.shape != points.shape or points.size == 0 or period == 0:
        raise errors.ValueError(
            "interp: `xp` and `fp` must be vectors of one length above zero, and `period` cannot be zero."
        )
    points, values = cast(points, FLOAT64), cast(values, _core.result_type(values, FLOAT64))
    if period is not None:
        period = abs(period)
        order = _core.argsort(points % period, 0, False)
        places, points, values = cast(places, FLOAT64) % period, (points % period)[order], values[order]
        points = _core.concat([points[-1:] - period, points, points[:1] + period], 0)
        values = _core.concat([values[-1:], values, values[:1]], 0)
    ends = [
        default
        if given is None
        else cast(given, values.dtype)
        if isinstance(given, Array)
        else constant(given, values.dtype, values)
        for given, default in ((left, values[0]), (right, values[-1]))
    ]
    if not is_complex(values):
        return _core.interpolate(places, points, values, *ends)
    real = _core.interpolate(places, points, values.real, *(end.real for end in ends))
    return complex_of(real, _core.interpolate(places, points, values.imag, *(end.imag for end in ends)))
