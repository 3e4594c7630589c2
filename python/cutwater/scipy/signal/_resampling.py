"""A signal at another rate."""

from __future__ import annotations

import math

import numpy as np

from ... import _core, errors, fft
from ... import _namespace as xp
from ..._base.arguments import array_of, cast, counting, host_of, one_of
from ..._base.types import ArrayLike, Varied, is_complex, working_type
from ..._core import Array
from .._host import from_scipy
from ._filtering import sosfilt, sosfiltfilt

_PAD_MODES = ("constant", "edge", "wrap", "symmetric", "reflect")


def _polyphase(
    taps: Array, lines: Array, up: int, down: int, first: int, count: int, mode: str, cval: Varied
) -> Array:
    """`upfirdn` at `count` places, `down` apart from `first` on."""
    one_of("The mode beyond the signal's ends", mode, _PAD_MODES)
    dtype, reach = working_type(_core.result_type(taps, lines)), -(-taps.size // up)
    places = first + down * counting(count, lines)[:, None]
    after = max((first + down * (count - 1)) // up + 1 - lines.shape[-1], 0)
    padded = _core.pad(
        cast(lines, dtype), [(0, 0, 0, 0)] * (lines.ndim - 1) + [(reach - 1, after, cval, cval)], mode
    )
    back = counting(reach, lines)
    phases = xp.pad(cast(taps, dtype), (0, reach * up - taps.size))
    return (padded[..., places // up + (reach - 1 - back)] * phases[places % up + back * up]).sum(-1)


def _check_factors(up: int, down: int) -> None:
    if up != int(up) or down != int(down) or min(up, down) < 1:
        raise errors.ValueError(f"`up` and `down` must be whole numbers from 1, got {up} and {down}.")


def upfirdn(
    h: ArrayLike,
    x: ArrayLike,
    up: int = 1,
    down: int = 1,
    axis: int = -1,
    mode: str | None = "constant",
    cval: float = 0,
) -> Array:
    """Puts `up - 1` zeros after each sample, convolves with `h`, and keeps one sample in `down`."""
    _check_factors(up, down)
    lines = xp.moveaxis(array_of(x), axis, -1)
    if (taps := array_of(h, lines)).ndim != 1 or taps.size == 0:
        raise errors.ValueError("upfirdn: `h` must be a vector with elements.")
    count = ((lines.shape[-1] - 1) * up + taps.size - 1) // down + 1
    return xp.moveaxis(_polyphase(taps, lines, up, down, 0, count, mode or "constant", cval), -1, axis)


def resample_poly(
    x: ArrayLike,
    up: int,
    down: int,
    axis: int = 0,
    window: Varied = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: float | None = None,
) -> Array:
    """The signal at `up / down` times its rate. `window` shapes the low-pass filter, or holds its taps."""
    _check_factors(up, down)
    lines, common = xp.moveaxis(array_of(x), axis, -1), math.gcd(int(up), int(down))
    up, down = int(up) // common, int(down) // common
    if up == down == 1:
        return array_of(x).copy()
    if not isinstance(window, Array | np.ndarray | list):
        window = from_scipy("signal", "firwin")(20 * max(up, down) + 1, 1 / max(up, down), window=window)
        window = window.astype(working_type(lines.real.dtype))
    taps = array_of(host_of(window) * up, lines)
    level: Varied = 0
    if padtype in ("mean", "median", "minimum", "maximum"):
        level = getattr(xp, padtype.removesuffix("imum"))(lines, -1, keepdims=True)
        padtype = "constant"
    count = -(-lines.shape[-1] * up // down)
    return xp.moveaxis(
        _polyphase(taps, lines - level, up, down, (taps.size - 1) // 2, count, padtype, cval or 0) + level,
        -1,
        axis,
    )


def decimate(
    x: ArrayLike, q: int, n: int | None = None, ftype: str = "iir", axis: int = -1, zero_phase: bool = True
) -> Array:
    """One sample in `q`, after a low-pass filter of order `n`: Chebyshev's ('iir') or Hamming's ('fir')."""
    one_of("decimate: `ftype`", ftype, ("iir", "fir"))
    lines = xp.moveaxis(array_of(x), axis, -1)
    real = working_type(lines.real.dtype)
    if ftype == "iir":
        sections = from_scipy("signal", "cheby1")(n or 8, 0.05, 0.8 / q, output="sos").astype(real)
        result = (sosfiltfilt if zero_phase else sosfilt)(sections, lines)[..., ::q].copy()
    else:
        taps = array_of(
            from_scipy("signal", "firwin")((n or 20 * q) + 1, 1 / q, window="hamming").astype(real), lines
        )
        result = _polyphase(
            taps,
            lines,
            1,
            q,
            (taps.size - 1) // 2 if zero_phase else 0,
            -(-lines.shape[-1] // q),
            "constant",
            0,
        )
    return xp.moveaxis(result, -1, axis)


def resample(
    x: ArrayLike,
    num: int,
    t: ArrayLike | None = None,
    axis: int = 0,
    window: Varied = None,
    domain: str = "time",
) -> Varied:
    """The periodic signal at `num` samples, by cutting or padding its spectrum. With `t`, their times too."""
    one_of("resample: `domain`", domain, ("time", "freq"))
    lines = xp.moveaxis(array_of(x), axis, -1)
    length = lines.shape[-1]
    spectrum = fft.fft(lines) if domain == "time" else cast(lines, _core.result_type(lines, np.complex64))
    if callable(window):
        window = window(fft.fftfreq(length, device=lines.device))
    elif isinstance(window, str | tuple | float):
        window = np.fft.ifftshift(from_scipy("signal", "get_window")(window, length))
    if window is not None:
        spectrum = spectrum * cast(array_of(window, lines), spectrum.real.dtype)
    kept, resized = min(num, length), xp.zeros_like(spectrum, order="C", shape=(*spectrum.shape[:-1], num))
    half = kept // 2
    resized[..., : half + 1] = spectrum[..., : half + 1]
    resized[..., num - (kept - 1) // 2 :] = spectrum[..., length - (kept - 1) // 2 :]
    if kept % 2 == 0 and num < length:  # One bin of the shorter spectrum stands for two of the longer.
        resized[..., half] += spectrum[..., length - half]
    elif kept % 2 == 0 and num > length:
        resized[..., half] = resized[..., num - half] = spectrum[..., half] / 2
    result = fft.ifft(resized) * (num / length)
    result = xp.moveaxis(result if is_complex(lines) or domain == "freq" else result.real, -1, axis).copy()
    if t is None:
        return result
    times = array_of(t, lines)
    return result, counting(num, lines) * (times[1] - times[0]) * (length / num) + times[0]
