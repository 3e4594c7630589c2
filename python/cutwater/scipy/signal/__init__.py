"""Convolution, filtering, resampling, spectra and peaks. SciPy designs filters and windows, on the host."""

from ..._base.modules import lacking
from .._host import on_the_host
from . import windows
from ._convolution import (
    choose_conv_method,
    convolve,
    convolve2d,
    correlate,
    correlate2d,
    correlation_lags,
    fftconvolve,
    oaconvolve,
)
from ._filtering import (
    detrend,
    filtfilt,
    hilbert,
    lfilter,
    medfilt,
    medfilt2d,
    order_filter,
    savgol_filter,
    sosfilt,
    sosfiltfilt,
    wiener,
)
from ._peaks import argrelextrema, argrelmax, argrelmin, find_peaks, peak_prominences, peak_widths
from ._resampling import decimate, resample, resample_poly, upfirdn
from ._spectra import coherence, csd, istft, periodogram, spectrogram, stft, welch
from ._waveforms import chirp, sawtooth, square

# fmt: off
__all__ = [
    "argrelextrema", "argrelmax", "argrelmin", "bessel", "bilinear", "bilinear_zpk", "butter", "buttord",
    "cheb1ord", "cheb2ord", "cheby1", "cheby2", "check_COLA", "check_NOLA", "chirp", "choose_conv_method",
    "coherence", "convolve", "convolve2d", "correlate", "correlate2d", "correlation_lags", "csd", "decimate",
    "detrend", "ellip", "ellipord", "fftconvolve", "filtfilt", "find_peaks", "firls", "firwin", "firwin2",
    "freqs", "freqz", "freqz_zpk", "get_window", "group_delay", "hilbert", "iircomb", "iirdesign",
    "iirfilter", "iirnotch", "iirpeak", "istft", "kaiser_atten", "kaiser_beta", "kaiserord", "lfilter",
    "lfilter_zi", "lfiltic", "medfilt", "medfilt2d", "minimum_phase", "normalize", "oaconvolve",
    "order_filter", "peak_prominences", "peak_widths", "periodogram", "remez", "resample", "resample_poly",
    "savgol_coeffs", "savgol_filter", "sawtooth", "sos2tf", "sos2zpk", "sosfilt", "sosfilt_zi", "sosfiltfilt",
    "sosfreqz", "spectrogram", "square", "stft", "tf2sos", "tf2zpk", "unit_impulse", "upfirdn", "welch",
    "wiener", "windows", "zpk2sos", "zpk2tf",
]
# fmt: on
__getattr__ = lacking(__name__)

bessel = on_the_host("signal", "bessel")
bilinear = on_the_host("signal", "bilinear")
bilinear_zpk = on_the_host("signal", "bilinear_zpk")
butter = on_the_host("signal", "butter")
buttord = on_the_host("signal", "buttord")
cheb1ord = on_the_host("signal", "cheb1ord")
cheb2ord = on_the_host("signal", "cheb2ord")
cheby1 = on_the_host("signal", "cheby1")
cheby2 = on_the_host("signal", "cheby2")
check_COLA = on_the_host("signal", "check_COLA")
check_NOLA = on_the_host("signal", "check_NOLA")
ellip = on_the_host("signal", "ellip")
ellipord = on_the_host("signal", "ellipord")
firls = on_the_host("signal", "firls")
firwin = on_the_host("signal", "firwin")
firwin2 = on_the_host("signal", "firwin2")
freqs = on_the_host("signal", "freqs")
freqz = on_the_host("signal", "freqz")
freqz_zpk = on_the_host("signal", "freqz_zpk")
get_window = on_the_host("signal", "get_window")
group_delay = on_the_host("signal", "group_delay")
iircomb = on_the_host("signal", "iircomb")
iirdesign = on_the_host("signal", "iirdesign")
iirfilter = on_the_host("signal", "iirfilter")
iirnotch = on_the_host("signal", "iirnotch")
iirpeak = on_the_host("signal", "iirpeak")
kaiser_atten = on_the_host("signal", "kaiser_atten")
kaiser_beta = on_the_host("signal", "kaiser_beta")
kaiserord = on_the_host("signal", "kaiserord")
lfilter_zi = on_the_host("signal", "lfilter_zi")
lfiltic = on_the_host("signal", "lfiltic")
minimum_phase = on_the_host("signal", "minimum_phase")
normalize = on_the_host("signal", "normalize")
remez = on_the_host("signal", "remez")
savgol_coeffs = on_the_host("signal", "savgol_coeffs")
sos2tf = on_the_host("signal", "sos2tf")
sos2zpk = on_the_host("signal", "sos2zpk")
sosfilt_zi = on_the_host("signal", "sosfilt_zi")
sosfreqz = on_the_host("signal", "sosfreqz")
tf2sos = on_the_host("signal", "tf2sos")
tf2zpk = on_the_host("signal", "tf2zpk")
unit_impulse = on_the_host("signal", "unit_impulse")
zpk2sos = on_the_host("signal", "zpk2sos")
zpk2tf = on_the_host("signal", "zpk2tf")
