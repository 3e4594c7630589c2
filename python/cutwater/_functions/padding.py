"""NumPy's `pad`."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from .. import _core, errors
from .._base.arguments import along, array_of, cast, constant, counting, one_of, part
from .._base.types import FLOAT64, ArrayLike, Varied, is_inexact, kind
from .._core import Array
from . import moments, reductions, statistics

__all__ = ["pad"]

_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": reductions.max,
    "minimum": reductions.min,
    "mean": moments.mean,
    "median": statistics.median,
}
_OPTIONS = {
    "constant": "constant_values",
    "edge": None,
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    "wrap": None,
    "empty": None,
    "linear_ramp": "end_values",
    **dict.fromkeys(_STATISTICS, "stat_length"),
}


def _pairs(name: str, given: Varied, ndim: int) -> list[list[Varied]]:
    """A value for each end of each axis, from one for all, a pair for all, or a pair for each."""
    if type(given) in (int, float):
        return [[given, given]] * ndim
    table = np.array(given.tolist() if isinstance(given, Array | np.ndarray) else given, object)
    if (
        table.ndim > 2
        or table.shape[-1:] not in ((), (1,), (2,))
        or table.shape[:-1] not in ((), (1,), (ndim,))
    ):
        raise errors.ValueError(
            f"pad: `{name}` has the shape {table.shape}. Give a number, a pair for an axis's two ends, or one"
            f" pair for each of {ndim} axes."
        )
    return np.broadcast_to(table, (ndim, 2)).tolist()  # type: ignore[no-any-return]


def _ramp(array: Array, axis: int, side: int, width: int, end: complex) -> Array:
    edge = part(array, axis, slice(-1, None) if side else slice(1))
    wide = cast(edge, _core.result_type(edge, FLOAT64))
    values = end + along(counting(width, array), axis, array.ndim) * ((wide - end) / max(width, 1))
    values = cast(_core.floor(values) if kind(array) in "iu" else values, array.dtype)
    return _core.flip(values, axis) if side else values


def _statistic(mode: str, array: Array, axis: int, side: int, width: int, length: int | None) -> Array:
    if length is not None and length < 0:
        raise errors.ValueError("pad: `stat_length` cannot be negative.")
    nearest = part(_core.flip(array, axis) if side else array, axis, slice(length))
    value = _STATISTICS[mode](nearest, axis, keepdims=True)
    value = cast(value if is_inexact(array) else _core.round(value), array.dtype)
    return _core.broadcast_to(value, (*array.shape[:axis], width, *array.shape[axis + 1 :]))


def _oddly_reflected(array: Array, axis: int, before: int, after: int, repeats_edge: bool) -> Array:
    """Each round mirrors whole periods of what is there, about the values at its ends."""
    skip = 0 if repeats_edge else 1
    period = array.shape[axis] - skip
    while before or after:
        most = (array.shape[axis] - skip) // period * period
        widths, margins = (min(before, most), min(after, most)), []
        for inward, width in zip((array, _core.flip(array, axis)), widths, strict=True):
            mirrored = 2 * part(inward, axis, slice(1)) - part(inward, axis, slice(skip, skip + width))
            margins.append(cast(mirrored, array.dtype))
        array = _core.concat([_core.flip(margins[0], axis), array, margins[1]], axis)
        before, after = before - widths[0], after - widths[1]
    return array


def _by_function(
    array: Array, widths: list[list[int]], function: Callable[..., object], options: Varied
) -> Array:
    padded = _core.pad(array, [(*pair, 0, 0) for pair in widths], "constant")
    for axis, pair in enumerate(widths):
        lines = _core.moveaxis(padded, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            function(lines[(*index, ...)], tuple(pair), axis, options)
    return padded


def pad(
    array: ArrayLike, pad_width: Varied, mode: str | Callable[..., object] = "constant", **kwargs: Varied
) -> Array:
    """The array with margins. Widths and values are a number, a pair `(before, after)`, or one per axis.

    The modes and their options are NumPy's: 'constant', 'edge', 'reflect', 'symmetric', 'wrap',
    'linear_ramp', 'maximum', 'minimum', 'mean', 'median', 'empty', or a function that fills each line.
    """
    result = array_of(array)
    widths = _pairs("pad_width", pad_width, result.ndim)
    if callable(mode):
        return _by_function(result, widths, mode, kwargs)
    one_of("pad: `mode`", mode, _OPTIONS)
    if unknown := kwargs.keys() - {_OPTIONS[mode]}:
        raise errors.ValueError(f"pad: the mode {mode!r} takes no `{unknown.pop()}`. Leave it out.")
    one_of("pad: `reflect_type`", parity := kwargs.get("reflect_type", "even"), ("even", "odd"))
    if mode in ("constant", "empty", "edge", "wrap", "reflect", "symmetric") and parity == "even":
        values = _pairs("constant_values", kwargs.get("constant_values", 0), result.ndim)
        margins = [(*pair, *ends) for pair, ends in zip(widths, values, strict=True)]
        return _core.pad(result, margins, "constant" if mode == "empty" else mode)

    edged = pad(result, widths, "edge")  # This checks the widths, and is dropped if it is not needed.
    settings = _pairs(
        mode, kwargs.get("end_values", 0) if mode == "linear_ramp" else kwargs.get("stat_length"), result.ndim
    )
    margin = _ramp if mode == "linear_ramp" else functools.partial(_statistic, mode)
    for axis, (before, after) in enumerate(widths if result.size else ()):
        if parity == "even":
            ends = [margin(result, axis, side, widths[axis][side], settings[axis][side]) for side in (0, 1)]
            result = _core.concat([ends[0], result, ends[1]], axis)
        elif result.shape[axis] == 1:
            result = _core.repeat(result, before + 1 + after, axis)
        else:
            result = _oddly_reflected(result, axis, before, after, mode == "symmetric")
    return _core.copy(result) if result.size else constant(0, result.dtype, result, edged.shape)
