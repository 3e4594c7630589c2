"""Spectra of overlapping, windowed segments of a signal."""

from __future__ import annotations

import math

import numpy as np

from ... import _core, errors, fft
from ... import _namespace as xp
from ..._base.arguments import array_of, arrays_of, axis_of, cast, counting, host_of, one_of
from ..._base.modules import warn
from ..._base.types import ArrayLike, HostArray, Varied, is_complex, working_type
from ..._core import Array
from .._host import from_scipy
from . import _filtering


def _window_of(window: Varied, nperseg: int | None, length: int) -> HostArray:
    if isinstance(window, str | tuple):
        if (nperseg := 256 if nperseg is None else int(nperseg)) > length:
            warn(
                f"nperseg = {nperseg} is greater than the signal's length, so it is {length} instead.",
                UserWarning,
            )
        return from_scipy("signal", "get_window")(window, min(nperseg, length))  # type: ignore[no-any-return]
    weights = host_of(window)
    if weights.ndim != 1 or weights.size > length or nperseg not in (None, weights.size):
        raise errors.ValueError(
            "The window must be a vector of `nperseg` elements, and no longer than the signal."
        )
    return weights


class _Segments:
    """How a signal along a last axis is cut, windowed and transformed."""

    def __init__(
        self,
        weights: HostArray,
        fs: float,
        noverlap: int | None,
        nfft: int | None,
        scaling: str,
        is_one_sided: bool,
    ) -> None:
        one_of("`scaling`", scaling, ("density", "psd", "spectrum"))
        self.weights, self.fs, self.is_one_sided = weights, fs, is_one_sided
        self.step = weights.size - (weights.size // 2 if noverlap is None else int(noverlap))
        self.nfft = weights.size if nfft is None else int(nfft)
        if self.step < 1 or self.nfft < weights.size:
            raise errors.ValueError("`noverlap` must be less than `nperseg`, and `nfft` at least that.")
        self.gain = (
            1 / abs(weights.sum()) if scaling == "spectrum" else 1 / math.sqrt(fs * (abs(weights) ** 2).sum())
        )

    def spectra(self, lines: Array, detrend: Varied) -> Array:
        """With the segments, and then the frequencies, as the last axes."""
        pieces = xp.sliding_window_view(cast(lines, working_type(lines.dtype)), self.weights.size, -1)[
            ..., :: self.step, :
        ]
        dtype = pieces.real.dtype
        if detrend:
            pieces = detrend(pieces) if callable(detrend) else _filtering.detrend(pieces, type=detrend)
        pieces = pieces * cast(array_of(self.weights * self.gain, lines), dtype)
        return (fft.rfft if self.is_one_sided else fft.fft)(pieces, self.nfft)

    def folded(self, power: Array) -> Array:
        """One side of a spectrum also has the power of the other."""
        if not self.is_one_sided:
            return power
        return _core.where(2 * counting(power.shape[-1], power) % self.nfft == 0, power, 2 * power)

    def frequencies(self, beside: Array) -> Array:
        return (fft.rfftfreq if self.is_one_sided else fft.fftfreq)(
            self.nfft, 1 / self.fs, device=beside.device
        )

    def times(self, spectra: Array, first: float) -> Array:
        return (first + self.step * counting(spectra.shape[-2], spectra)) / self.fs


def csd(
    x: ArrayLike,
    y: ArrayLike,
    fs: float = 1.0,
    window: Varied = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Varied = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the cross spectral density of two signals by Welch's method."""
    one_of("`average`", average, ("mean", "median"))
    signals = [xp.moveaxis(each, axis, -1) for each in arrays_of([x] if y is x else [x, y])]
    if any(each.size == 0 for each in signals):
        others = np.broadcast_shapes(*(each.shape[:-1] for each in signals))
        empty = xp.empty((*others, min(each.shape[-1] for each in signals)), device=signals[0].device)
        return (xp.moveaxis(empty, -1, axis),) * 2
    length = max(each.shape[-1] for each in signals)
    is_one_sided = return_onesided and not any(map(is_complex, signals))
    segments = _Segments(_window_of(window, nperseg, length), fs, noverlap, nfft, scaling, is_one_sided)
    spectra = [
        segments.spectra(xp.pad(each, [(0, 0)] * (each.ndim - 1) + [(0, length - each.shape[-1])]), detrend)
        for each in signals
    ]
    products = spectra[0].real ** 2 + spectra[0].imag ** 2 if y is x else spectra[0].conj() * spectra[1]
    if average == "mean":
        power = products.mean(-2)
    else:  # The median of such powers lies below their mean by this factor.
        bias = sum((-1) ** k / (k + 1) for k in range((products.shape[-2] - 1) // 2 * 2 + 1))
        power = xp.median(products.real, -2) / bias
        if is_complex(products):
            power = power + 1j * xp.median(products.imag, -2) / bias
    return segments.frequencies(power), xp.moveaxis(segments.folded(power), -1, axis)


def welch(
    x: ArrayLike,
    fs: float = 1.0,
    window: Varied = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Varied = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the power spectral density as an average over segments."""
    return csd(x, x, fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average)


def periodogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Varied = "boxcar",
    nfft: int | None = None,
    detrend: Varied = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """`welch` with one segment."""
    lines = xp.moveaxis(array_of(x), axis, -1)[..., :nfft]
    window = "boxcar" if window is None else window
    frequencies, power = welch(lines, fs, window, lines.shape[-1], 0, nfft, detrend, return_onesided, scaling)
    return frequencies, xp.moveaxis(power, -1, axis)


def coherence(
    x: ArrayLike,
    y: ArrayLike,
    fs: float = 1.0,
    window: Varied = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Varied = "constant",
    axis: int = -1,
) -> tuple[Array, Array]:
    """The frequencies, and the share of each signal's power that the other explains."""
    settings = fs, window, nperseg, noverlap, nfft, detrend
    frequencies, cross = csd(x, y, *settings, axis=axis)
    first, second = (welch(each, *settings, axis=axis)[1] for each in (x, y))
    return frequencies, abs(cross) ** 2 / first / second


def _with_time_last(values: Array, axis: int) -> Array:
    return xp.moveaxis(values, -1, axis_of("A spectrum", axis, values.ndim - 1))


def spectrogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Varied = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Varied = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Array, Array, Array]:
    """Frequencies, times, and each segment's 'psd', 'complex' spectrum, 'magnitude', 'angle' or 'phase'."""
    one_of("spectrogram: `mode`", mode, ("psd", "complex", "magnitude", "angle", "phase"))
    lines = xp.moveaxis(array_of(x), axis, -1)
    weights = _window_of(window, nperseg, lines.shape[-1])
    noverlap = weights.size // 8 if noverlap is None else noverlap
    segments = _Segments(weights, fs, noverlap, nfft, scaling, return_onesided and not is_complex(lines))
    values = spectra = segments.spectra(lines, detrend)
    if mode == "psd":
        values = segments.folded(spectra.real**2 + spectra.imag**2)
    elif mode == "magnitude":
        values = abs(spectra)
    elif mode != "complex":
        values = xp.angle(spectra) if mode == "angle" else xp.unwrap(xp.angle(spectra))
    return (
        segments.frequencies(lines),
        segments.times(spectra, weights.size / 2),
        _with_time_last(values, axis),
    )


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: Varied = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Varied = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """The frequencies, the segments' times, and their spectra: the short-time Fourier transform."""
    one_of("stft: `boundary`", boundary, ("even", "odd", "constant", "zeros", None))
    lines = xp.moveaxis(array_of(x), axis, -1)
    weights = _window_of(window, nperseg, lines.shape[-1])
    segments = _Segments(weights, fs, noverlap, nfft, scaling, return_onesided and not is_complex(lines))
    others, half = [(0, 0)] * (lines.ndim - 1), 0 if boundary is None else weights.size // 2
    if boundary in ("even", "odd"):
        lines = xp.pad(lines, [*others, (half, half)], "reflect", reflect_type=boundary)
    else:
        lines = xp.pad(lines, [*others, (half, half)], "edge" if boundary == "constant" else "constant")
    if padded:
        lines = xp.pad(lines, [*others, (0, (weights.size - lines.shape[-1]) % segments.step)])
    spectra = segments.spectra(lines, detrend)
    return (
        segments.frequencies(lines),
        segments.times(spectra, 0 if boundary else weights.size / 2),
        _with_time_last(spectra, axis),
    )


def _overlapped(pieces: Array, step: int) -> Array:
    """Segments along the last two axes, added where they overlap."""
    count, size = pieces.shape[-2:]
    layers, others = -(-size // step), [(0, 0)] * (pieces.ndim - 2)
    blocks = xp.pad(pieces, [*others, (layers - 1, layers - 1), (0, layers * step - size)])
    blocks = blocks.reshape(*blocks.shape[:-1], layers, step)
    total = xp.sliding_window_view(blocks, layers, -3)[..., ::-1].diagonal(0, -3, -1).sum(-1)
    return total.reshape(*pieces.shape[:-2], -1)[..., : size + (count - 1) * step]


def istft(
    Zxx: ArrayLike,
    fs: float = 1.0,
    window: Varied = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: str = "spectrum",
) -> tuple[Array, Array]:
    """The times and the signal whose `stft` is nearest to the given one."""
    given = array_of(Zxx)
    spectra = xp.moveaxis(given, (time_axis, freq_axis), (-2, -1))
    implied = 2 * (spectra.shape[-1] - 1) if input_onesided else spectra.shape[-1]
    size = implied if nperseg is None else int(nperseg)
    nfft = nfft or (size if input_onesided and size == implied + 1 else implied)
    segments = _Segments(_window_of(window, size, size), fs, noverlap, nfft, scaling, input_onesided)
    pieces = (fft.irfft if input_onesided else fft.ifft)(spectra, nfft)[..., :size]
    weights = cast(array_of(segments.weights, given), pieces.real.dtype)
    coverage = _overlapped(xp.broadcast_to(weights**2, pieces.shape[-2:]), segments.step)
    signal = _overlapped(pieces * weights / float(segments.gain), segments.step) / _core.where(
        coverage > 1e-10, coverage, 1
    )
    if boundary:
        signal = signal[..., size // 2 : signal.shape[-1] - size // 2]
    time_place, frequency_place = time_axis % given.ndim, freq_axis % given.ndim
    return counting(signal.shape[-1], given) / fs, xp.moveaxis(
        signal, -1, time_place - (frequency_place < time_place)
    )
