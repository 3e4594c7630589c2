import numpy as np
import scipy.signal

import cutwater as cw
from cutwater.scipy import signal

from against_scipy import Call, agree, each_of, noise, untested

LINE, OTHER, SHORT, ROWS, KERNEL = noise(60), noise(60, seed=1), noise(4), noise(5, 60), noise(2, 3)
LONG, PLATEAUS, TIMES = noise(2, 5000), noise(200, dtype="int64") // 3 * 1.0, np.linspace(-3, 9, 60)
B, A = scipy.signal.butter(3, 0.3)
SOS, ZPK = (scipy.signal.butter(3, 0.3, output=form) for form in ("sos", "zpk"))
PEAKS = scipy.signal.find_peaks(LINE)[0]
MODES = ("full", "same", "valid")

CALLS = [
    *(Call("convolve", *pair, mode) for pair in ((LINE, SHORT), (SHORT, LINE)) for mode in MODES),
    *(Call("correlate", *pair, mode) for pair in ((LINE, SHORT), (SHORT, LINE)) for mode in MODES),
    Call("correlate", LINE * 1j, SHORT + 1j, method="fft"),
    Call("convolve", noise(9, dtype="int32"), noise(3, dtype="int32")),
    Call("choose_conv_method", LINE, SHORT),
    Call("fftconvolve", ROWS, KERNEL, "same"),
    Call("fftconvolve", ROWS[:1], ROWS[:, :4], "same", axes=1),
    Call("fftconvolve", ROWS[:1], ROWS[:, :4], "valid"),
    Call("oaconvolve", ROWS, KERNEL[:1], "valid", axes=1),
    Call("convolve2d", ROWS, KERNEL, "same", "symm"),
    Call("convolve2d", ROWS, KERNEL, "full", "fill", 2.5),
    Call("correlate2d", ROWS, KERNEL, "same", "wrap"),
    Call("correlate2d", KERNEL, ROWS, "valid"),
    *(Call("correlation_lags", *pair, mode) for pair in ((7, 4), (4, 7), (5, 5), (6, 4)) for mode in MODES),
    Call("lfilter", B, A, ROWS),
    Call("lfilter", B, 2 * A, ROWS.T, 0, noise(3, 5)),
    Call("lfilter", B, [2.0], LINE, zi=noise(3)),
    Call("lfilter", [2.0], [4.0], LINE),
    Call("sosfilt", SOS, LONG, zi=noise(2, 2, 2)),
    Call("filtfilt", B, A, ROWS),
    Call("sosfiltfilt", SOS, LINE, padtype="even"),
    Call("savgol_filter", LINE, 5, 2, deriv=1, delta=0.5),
    Call("savgol_filter", LINE, 4, 2),
    Call("order_filter", ROWS, np.eye(3), 1),
    Call("medfilt", LINE, 5),
    Call("medfilt2d", ROWS),
    Call("wiener", ROWS),
    Call("hilbert", LINE),
    Call("hilbert", LINE, 65),
    Call("detrend", ROWS, bp=[20]),
    Call("upfirdn", SHORT, LINE, 3, 2),
    Call("upfirdn", SHORT, LINE, 2, 3, mode="reflect"),
    Call("resample_poly", LINE, 6, 4),
    Call("resample_poly", LINE, 2, 3, window=SHORT, padtype="mean"),
    *(Call("resample", LINE, count) for count in (20, 21, 90)),
    Call("resample", LINE, 20, TIMES, window="hann"),
    Call("decimate", LINE, 3),
    Call("decimate", LINE, 3, ftype="fir"),
    Call("welch", ROWS, 10.0, nperseg=16),
    Call("csd", LINE, OTHER[:50], nperseg=16, nfft=21, average="median"),
    Call("welch", ROWS[:, :0]),
    Call("coherence", LINE, OTHER, nperseg=16),
    Call("periodogram", LINE, scaling="spectrum"),
    Call("spectrogram", ROWS.T, nperseg=16, axis=0),
    Call("spectrogram", LINE, nperseg=16, mode="magnitude"),
    Call("stft", LINE, nperseg=16),
    Call("stft", LINE, nperseg=15, boundary="even", return_onesided=False, scaling="psd"),
    Call("istft", scipy.signal.stft(LINE, nperseg=16, noverlap=11)[2], noverlap=11),
    Call("find_peaks", PLATEAUS, plateau_size=(1, 2), height=2, threshold=(None, 4)),
    Call("find_peaks", LINE, distance=4, prominence=0.5, width=1, wlen=9),
    Call("peak_prominences", PLATEAUS, scipy.signal.find_peaks(PLATEAUS)[0]),
    Call("peak_widths", LINE, PEAKS, 1.0),
    Call("argrelmax", LINE, order=2),
    Call("argrelmin", LINE, mode="wrap"),
    Call("argrelextrema", PLATEAUS, np.greater_equal),
    Call("sawtooth", TIMES, 0.3),
    Call("square", TIMES, 0.3),
    *(Call("chirp", TIMES, 1, 20, 2, method, 30) for method in ("linear", "quadratic", "log", "hyperbolic")),
]
DESIGNS = [
    *(Call(name, 3, 0.3) for name in ("bessel", "butter", "firwin")),
    *(Call(name, 3, 1, 0.3, output="sos") for name in ("cheby1", "cheby2")),
    *(Call(name, 0.2, 0.3, 1, 40) for name in ("buttord", "cheb1ord", "cheb2ord", "ellipord", "iirdesign")),
    *(Call(name, 0.25, 30) for name in ("iircomb", "iirnotch", "iirpeak")),
    *(
        Call(name, B, A)
        for name in ("bilinear", "freqs", "freqz", "lfilter_zi", "normalize", "tf2sos", "tf2zpk")
    ),
    *(Call(name, SOS) for name in ("sos2tf", "sos2zpk", "sosfilt_zi", "sosfreqz")),
    *(Call(name, *ZPK) for name in ("freqz_zpk", "zpk2sos", "zpk2tf")),
    *(Call(name, "hann", 16, 8) for name in ("check_COLA", "check_NOLA")),
    *(Call(name, 5, [0, 0.3, 0.4, 1], [1, 1, 0, 0]) for name in ("firls", "firwin2")),
    Call("bilinear_zpk", *ZPK, 2),
    Call("ellip", 3, 1, 40, 0.3),
    Call("get_window", ("kaiser", 4), 9),
    Call("group_delay", (A, A[:2]), 8),
    Call("iirfilter", 2, [0.2, 0.4]),
    Call("kaiser_atten", 21, 0.1),
    Call("kaiser_beta", 60),
    Call("kaiserord", 60, 0.1),
    Call("lfiltic", B, A, SHORT),
    Call("minimum_phase", scipy.signal.firwin(9, 0.3)),
    Call("remez", 9, [0, 0.1, 0.2, 0.5], [1, 0]),
    Call("savgol_coeffs", 5, 2),
    Call("unit_impulse", 5, "mid"),
]
SHAPES = {
    "chebwin": [50],
    "dpss": [2],
    "gaussian": [2],
    "general_cosine": [[0.6, 0.4]],
    "general_gaussian": [1.5, 2],
    "general_hamming": [0.6],
    "kaiser": [4],
    "kaiser_bessel_derived": [4],
}
WINDOWS = [
    Call(name, "hann", 8) if name == "get_window" else Call(name, 8, *SHAPES.get(name, []))
    for name in signal.windows.__all__
]
MISTAKES = [
    Call("convolve", LINE, ROWS),
    Call("convolve", LINE, SHORT, "middle"),
    Call("convolve2d", ROWS, ROWS.T, "valid"),
    Call("lfilter", B, A, LINE, zi=SHORT),
    Call("sosfilt", SOS, LINE, zi=noise(3, 2)),
    Call("sosfilt", 2 * SOS, LINE),
    Call("filtfilt", B, A, SHORT),
    Call("medfilt", LINE, 4),
    Call("medfilt2d", LINE),
    Call("hilbert", LINE * 1j),
    Call("resample_poly", LINE, 0, 2),
    Call("welch", LINE, nperseg=8, noverlap=8),
    Call("find_peaks", ROWS),
    Call("peak_widths", LINE, PEAKS, prominence_data=(LINE[PEAKS], PEAKS + 1, PEAKS)),
    Call("peak_prominences", LINE, np.array([60])),
    Call("peak_prominences", LINE, np.array([1.5])),
]


@each_of(CALLS + DESIGNS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("signal")


@each_of(WINDOWS)
def test_a_window_is_scipys_on_the_device(device, call):
    window = call.on_ours("signal.windows")
    assert window.device == device
    agree(window, call.on_scipy("signal.windows"))


@each_of(MISTAKES)
def test_a_mistake_gets_scipys_kind_of_error(device, call):
    call.check_refusal("signal")


def test_a_signal_without_peaks_has_empty_properties(device):
    agree(signal.find_peaks(cw.arange(60.0), width=1), scipy.signal.find_peaks(np.arange(60.0), width=1))


def test_every_function_is_tried():
    assert untested(signal, CALLS, DESIGNS) == {"windows"}
