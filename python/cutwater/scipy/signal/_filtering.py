"""Filters along an axis, recursive or not, and over neighbourhoods."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ... import _core, errors, fft, linalg
from ... import _namespace as xp
from ..._base.arguments import along, array_of, axis_of, cast, counting, host_of, integers, one_of
from ..._base.types import ArrayLike, HostArray, Varied, is_complex, working_type
from ..._core import Array
from .. import ndimage
from .._host import from_scipy
from ._convolution import convolve, correlate

# A thread filters a whole signal, so a few long ones are cut into pieces of this length.
_PIECE = 1024
_ENOUGH_SIGNALS = 4096


def _recursive(signals: Array, table: HostArray, delays: Array) -> tuple[Array, Array]:
    """Each row filtered, and the state after it."""
    length, order = signals.shape[1], delays.shape[1]
    coefficients = cast(array_of(table, signals), signals.dtype)
    # Powers of a longer filter's matrix would lose digits, and those of an unstable one overflow.
    is_tame = order <= 2 and np.isfinite(table).all() and abs(np.roots(table[1])).max(initial=0) <= 1
    if not is_tame or length < 4 * _PIECE or len(signals) >= _ENOUGH_SIGNALS:
        both = _core.recursive_filter(signals, coefficients, delays)
        return both[:, :length], both[:, length:]
    # The state after a piece is what the piece gives from rest, plus a matrix times the state before it.
    count = length // _PIECE
    pieces = signals[:, : count * _PIECE].reshape(-1, _PIECE)
    from_rest = _core.recursive_filter(pieces, coefficients, xp.zeros_like(pieces[:, :order]))[:, _PIECE:]
    states = xp.concatenate([delays[:, None], from_rest.reshape(-1, count, order)], 1)
    step = np.eye(order, k=-1, dtype=np.result_type(table, np.longdouble))
    step[0] = -table[1, 1:]
    step = np.linalg.matrix_power(step, _PIECE)
    for reach in (1 << level for level in range(count.bit_length())):
        carried = states[:, :-reach] @ cast(array_of(step.astype(table.dtype), states), states.dtype)
        states, step = xp.concatenate([states[:, :reach], states[:, reach:] + carried], 1), step @ step
    body = _core.recursive_filter(pieces, coefficients, states[:, :-1].reshape(-1, order))[:, :_PIECE]
    tail, final = _recursive(signals[:, count * _PIECE :], table, states[:, -1])
    return xp.concatenate([body.reshape(len(signals), -1), tail], 1), final


def lfilter(b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None) -> Varied:
    """The filter with the numerator `b` and the denominator `a`. With a state `zi`, the final one too."""
    forward, feedback, samples = np.atleast_1d(host_of(b)), np.atleast_1d(host_of(a)), array_of(x)
    if forward.ndim != 1 or feedback.ndim != 1 or forward.size == 0 or not feedback[:1].any():
        raise errors.ValueError(
            "lfilter: `b` and `a` must be vectors with elements, and `a[0]` cannot be zero."
        )
    order = max(forward.size, feedback.size) - 1
    table = (
        np.array([np.pad(each, (0, order + 1 - each.size)) for each in (forward, feedback)])
        / np.float64(1)
        / feedback[0]
    )
    lines = xp.moveaxis(samples, axis, -1)
    state = xp.zeros_like(lines, shape=order) if zi is None else xp.moveaxis(array_of(zi, samples), axis, -1)
    dtype = working_type(_core.result_type(forward.dtype, feedback.dtype, lines, state))
    rows = math.prod(lines.shape[:-1])
    delays = cast(xp.broadcast_to(state, (*lines.shape[:-1], order)), dtype).reshape(rows, order)
    signals = cast(lines, dtype).reshape(rows, lines.shape[-1])
    if feedback.size == 1 and signals.size:
        full = convolve(signals, cast(array_of(table[:1], signals), dtype))
        full[:, :order] += delays
        result, final = full[:, : lines.shape[-1]], full[:, lines.shape[-1] :]
    else:
        result, final = _recursive(signals, table, delays) if order else (signals, delays)
    result, final = (
        xp.moveaxis(each.reshape(*lines.shape[:-1], each.shape[1]), -1, axis).copy()
        for each in (result, final)
    )
    return result if zi is None else (result, final)


def _sections(sos: ArrayLike) -> HostArray:
    table = np.atleast_2d(host_of(sos))
    if table.ndim != 2 or table.shape[1] != 6:
        raise errors.ValueError(f"Second-order sections have the shape (count, 6), got {table.shape}.")
    if (table[:, 3] != 1).any():
        raise errors.ValueError("Each section's denominator must begin with 1. Divide it by `sos[:, 3:4]`.")
    return table


def sosfilt(sos: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None) -> Varied:
    """`lfilter` with each second-order section in turn. `zi` has a state for each."""
    table, result, finals = _sections(sos), array_of(x), []
    axis = axis_of("sosfilt", axis, result.ndim)
    shape = (len(table), *result.shape[:axis], 2, *result.shape[axis + 1 :])
    if zi is not None and xp.shape(zi) != shape:
        raise errors.ValueError(f"sosfilt: `zi` must have the shape {shape}, got {xp.shape(zi)}.")
    for number, section in enumerate(table):
        if zi is None:
            result = lfilter(section[:3], section[3:], result, axis)
        else:
            result, final = lfilter(section[:3], section[3:], result, axis, array_of(zi, result)[number])
            finals.append(final)
    return result if zi is None else (result, xp.stack(finals))


def _both_ways(
    run: Callable[..., Varied], rest: HostArray, x: ArrayLike, axis: int, padtype: str | None, padlen: int
) -> Array:
    """Each pass starts from the state that a constant signal would leave, which `rest` gives for ones."""
    one_of("`padtype`", padtype, ("odd", "even", "constant", None))
    lines = xp.moveaxis(array_of(x), axis, -1)
    margin = 0 if padtype is None else padlen
    if lines.shape[-1] <= margin:
        raise errors.ValueError(f"The signal must be longer than `padlen`, which is {margin}.")
    widths = [(0, 0)] * (lines.ndim - 1) + [(margin, margin)]
    lines = cast(lines, _core.result_type(lines, 1.0))
    lines = (
        xp.pad(lines, widths, "reflect", reflect_type=padtype)
        if padtype in ("odd", "even")
        else xp.pad(lines, widths, "edge")
    )
    unit = array_of(rest.reshape(*rest.shape[:-1], *[1] * (lines.ndim - 1), rest.shape[-1]), lines)
    for _ in range(2):
        lines = run(lines, -1, unit * lines[..., :1])[0][..., ::-1]
    return xp.moveaxis(lines[..., margin : lines.shape[-1] - margin], -1, axis).copy()


def filtfilt(
    b: ArrayLike,
    a: ArrayLike,
    x: ArrayLike,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Array:
    """`lfilter` forwards and then backwards, which shifts no phase."""
    one_of("filtfilt: `method`", method, ("pad",))
    forward, feedback = np.atleast_1d(host_of(b)), np.atleast_1d(host_of(a))
    padlen = 3 * max(forward.size, feedback.size) if padlen is None else padlen
    rest = from_scipy("signal", "lfilter_zi")(forward, feedback)
    return _both_ways(lambda *given: lfilter(forward, feedback, *given), rest, x, axis, padtype, padlen)


def sosfiltfilt(
    sos: ArrayLike, x: ArrayLike, axis: int = -1, padtype: str | None = "odd", padlen: int | None = None
) -> Array:
    """`sosfilt` forwards and then backwards, which shifts no phase."""
    table = _sections(sos)
    taps = 2 * len(table) + 1 - int(min((table[:, 2] == 0).sum(), (table[:, 5] == 0).sum()))
    rest = from_scipy("signal", "sosfilt_zi")(table)
    return _both_ways(
        lambda *given: sosfilt(table, *given), rest, x, axis, padtype, 3 * taps if padlen is None else padlen
    )


def savgol_filter(
    x: ArrayLike,
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    axis: int = -1,
    mode: str = "interp",
    cval: float = 0.0,
) -> Array:
    """The value or a derivative of the polynomial that best fits each window. 'interp' pads neither end."""
    one_of("savgol_filter: `mode`", mode, ("mirror", "constant", "nearest", "interp", "wrap"))
    lines = xp.moveaxis(array_of(x), axis, -1)
    lines, weights_at = cast(lines, working_type(lines.dtype)), from_scipy("signal", "savgol_coeffs")
    result = ndimage.convolve1d(
        lines,
        weights_at(window_length, polyorder, deriv, delta),
        -1,
        None,
        mode.replace("interp", "constant"),
        cval,
    )
    if mode == "interp" and (half := window_length // 2):
        if window_length > lines.shape[-1]:
            raise errors.ValueError(
                "savgol_filter: for the mode 'interp', the window cannot be longer than the signal."
            )
        table = np.array(
            [
                weights_at(window_length, polyorder, deriv, delta, place, "dot")
                for place in range(window_length)
            ]
        )
        fits = cast(array_of(table.T, lines), lines.dtype)
        result[..., :half] = lines[..., :window_length] @ fits[:, :half]
        result[..., -half:] = lines[..., -window_length:] @ fits[:, -half:]
    return xp.moveaxis(result, -1, axis)


def _odd_sizes(name: str, sizes: Varied, ndim: int) -> tuple[int, ...]:
    given = integers(f"{name}: a size", 3 if sizes is None else sizes)
    if any(size % 2 == 0 for size in given):
        raise errors.ValueError(f"{name}: each size must be odd, got {given}.")
    return given * ndim if len(given) == 1 else given


def order_filter(a: ArrayLike, domain: ArrayLike, rank: int) -> Array:
    """The neighbour of this rank within the domain, with zeros beyond the edges."""
    _odd_sizes("order_filter", xp.shape(domain), 1)
    return ndimage.rank_filter(a, rank, footprint=domain, mode="constant")


def medfilt(volume: ArrayLike, kernel_size: Varied = None) -> Array:
    """The median of a box of neighbours, with zeros beyond the edges."""
    return ndimage.median_filter(volume, _odd_sizes("medfilt", kernel_size, xp.ndim(volume)), mode="constant")


def medfilt2d(input: ArrayLike, kernel_size: Varied = 3) -> Array:
    """`medfilt` of a matrix."""
    if xp.ndim(input) != 2:
        raise errors.ValueError(f"medfilt2d takes a matrix, got the shape {xp.shape(input)}. Use `medfilt`.")
    return ndimage.median_filter(input, _odd_sizes("medfilt2d", kernel_size, 2), mode="constant")


def wiener(im: ArrayLike, mysize: Varied = None, noise: float | None = None) -> Array:
    """Draws each element towards its neighbours' mean, the more where their variance is only the noise's."""
    image = array_of(im)
    image = cast(image, _core.result_type(image, np.float64))
    sizes = integers("wiener: a size", 3 if mysize is None else mysize)
    box = xp.ones(sizes * image.ndim if len(sizes) == 1 else sizes, device=image.device)
    mean = correlate(image, box, "same") / box.size
    variance = correlate(image**2, box, "same") / box.size - mean**2
    floor: Varied = variance.mean() if noise is None else noise
    return _core.where(variance < floor, mean, (image - mean) * (1 - floor / variance) + mean)


def hilbert(x: ArrayLike, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal: the real one without its negative frequencies."""
    if is_complex(samples := array_of(x)):
        raise errors.ValueError("hilbert: the signal must be real.")
    spectrum = fft.fft(samples, N, axis)
    twice = 2 * counting(length := spectrum.shape[axis], samples)
    gain = cast(1 + xp.sign(length - twice) * (twice != 0), spectrum.real.dtype)
    return fft.ifft(spectrum * along(gain, axis % spectrum.ndim, spectrum.ndim), axis=axis)


def detrend(
    data: ArrayLike, axis: int = -1, type: str = "linear", bp: Varied = 0, overwrite_data: bool = False
) -> Array:
    """The data less its mean ('constant'), or less the best line between each two breakpoints `bp`."""
    one_of("detrend: `type`", type, ("linear", "l", "constant", "c"))
    lines = xp.moveaxis(array_of(data), axis, -1)
    lines = cast(lines, working_type(lines.dtype))
    cuts = sorted({0, lines.shape[-1], *integers("detrend: a breakpoint", bp if type[0] == "l" else 0)})
    if cuts[0] < 0 or cuts[-1] > lines.shape[-1]:
        raise errors.ValueError("detrend: the breakpoints must lie within the data.")
    pieces = []
    for piece in xp.split(lines, cuts[1:-1], -1):
        piece = piece - piece.mean(-1, keepdims=True)
        if type[0] == "l" and (length := piece.shape[-1]) > 1:
            ramp = counting(length, lines) - (length - 1) / 2
            ramp = cast(ramp / linalg.norm(ramp), lines.real.dtype)
            piece = piece - (piece * ramp).sum(-1, keepdims=True) * ramp
        pieces.append(piece)
    return xp.moveaxis(xp.concatenate(pieces, -1), -1, axis)
