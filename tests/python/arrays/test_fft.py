"""Fourier transforms, with NumPy's as the judge."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused, same
from processes import not_under_sanitizer

ALONG = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
ACROSS = ["fftn", "ifftn", "rfftn", "irfftn"]
TAKE_REALS = {"rfft", "ihfft", "rfftn", "rfft2"}


def noise(shape, name="fft", dtype="complex128"):
    """Input for the named transform. A spectrum has no symmetry, so it holds parts that must be ignored."""
    real, imag = np.random.default_rng(0).normal(size=(2, *shape))
    values = (real + 1j * imag).astype(dtype)
    return values.real.copy() if name in TAKE_REALS else values


def close(array, expected):
    got = array.numpy()
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(got - expected) <= 20 * np.finfo(got.dtype).eps * np.linalg.norm(expected)


def agrees(name, host, *arguments, **keywords):
    """The result is NumPy's and row-major, and the input is as it was."""
    array = cw.asarray(host)
    result = getattr(cw.fft, name)(array, *arguments, **keywords)
    close(result, getattr(np.fft, name)(host, *arguments, **keywords))
    assert cw.ascontiguousarray(result).strides == result.strides
    same(array, host)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_lengths_of_every_kind_of_factors_are_transformed(device, name):
    for n in [1, 2, 3, 4, 5, 8, 30, 49, 61, 67, 134, 1009, 4096]:
        agrees(name, noise((2, n), name), n)


@pytest.mark.parametrize("name", ALONG)
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_each_norm_scales_as_in_numpy(device, name, dtype):
    for norm in [None, "backward", "ortho", "forward"]:
        agrees(name, noise((3, 20), name, dtype), norm=norm)


@pytest.mark.parametrize("name", ALONG)
def test_any_axis_is_cut_or_padded_to_the_length(device, name):
    for n, axis in [(None, 0), (None, 1), (4, -1), (15, 0)]:
        agrees(name, noise((5, 6, 7), name), n, axis)


@pytest.mark.parametrize("name", ACROSS)
@pytest.mark.parametrize(
    ("shape", "s", "axes"),
    [
        ((6, 5), None, None),
        ((2, 4, 5, 6), (4, 5, 7), (1, 2, 3)),
        ((4, 5, 6), None, (0, 1)),
        ((4, 5, 6), (-1, 7), (2, 0)),
        ((4, 1, 6), None, None),
        ((4, 6), (4, 1), (0, 1)),
        ((2, 3, 2, 3, 4), None, None),
    ],
)
def test_several_axes_are_transformed_together(device, name, shape, s, axes):
    agrees(name, noise(shape, name), s, axes, "ortho")


@pytest.mark.parametrize("name", ["fft2", "ifft2", "rfft2", "irfft2"])
def test_the_two_dimensional_forms_take_the_last_axes(device, name):
    agrees(name, noise((3, 64, 48), name, "complex64"))


def test_lengths_without_axes_are_of_the_last_ones(device):
    host = noise((3, 4, 5))
    with pytest.warns(DeprecationWarning, match="without `axes`"):
        close(cw.fft.fftn(cw.asarray(host), s=(2, 3)), np.fft.fftn(host, (2, 3), (1, 2)))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32"])
def test_real_input_promotes_as_in_numpy(device, dtype):
    agrees("fft", np.arange(8).astype(dtype))
    agrees("rfft", np.arange(8).astype(dtype))


def test_imaginary_parts_that_no_real_signal_has_are_ignored(device):
    host = noise((1025,))
    expected = np.fft.irfft(host)
    host.imag[[0, -1]] = np.nan, np.inf
    close(cw.fft.irfft(cw.asarray(host)), expected)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_views_and_deferred_values_are_transformed(device, name):
    host = noise((33,), name, "complex64")
    array = cw.asarray(host)
    for view in [lambda x: x[1:], lambda x: x[::-2], lambda x: (x + x)[3:]]:
        close(getattr(cw.fft, name)(view(array)), getattr(np.fft, name)(view(host)))
    close(getattr(cw.fft, name)(cw.broadcast_to(array, (2, 33))), getattr(np.fft, name)([host, host]))


def test_a_dense_transform_is_one_launch_and_its_scale_fuses(device):
    array = cw.asarray(noise((4, 8, 16)))
    with counts(launches=2):
        cw.fft.fftn(array).eval()
        cw.fft.fft(array, axis=0).eval()
    with counts(launches=2):
        cw.real(cw.fft.ifft2(array)).eval()


def test_a_transform_over_no_axes_is_its_input_as_in_numpy(device):
    array = cw.ones(3)
    assert cw.fft.fftn(array, axes=()) is array


def test_a_result_never_shares_memory_with_its_input(device):
    array = cw.ones((3, 1), cw.complex128)
    results = [cw.fft.fft(array), cw.fft.fftn(array, axes=(1,))]
    array[...] = 0
    for result in results:
        same(result, np.ones((3, 1), complex))


def test_empty_arrays_are_transformed(device):
    same(cw.fft.rfft(cw.zeros((0, 8))), np.zeros((0, 5), complex))
    same(cw.fft.irfft(cw.zeros((0, 5), cw.complex64)), np.zeros((0, 8), np.float32))
    same(cw.fft.fft(cw.zeros(0), 4), np.zeros(4, complex))


def test_bad_arguments_are_refused(device):
    x = cw.zeros((4, 1), cw.complex64)
    for error, phrase, call in [
        (ValueError, "0 points", lambda: cw.fft.fft(x, 0)),
        (ValueError, "-1 points", lambda: cw.fft.fft(x, -1)),
        (ValueError, "0 points", lambda: cw.fft.fft(x[:0], axis=0)),
        (ValueError, "0 points", lambda: cw.fft.irfft(x)),
        (ValueError, "one length for each axis", lambda: cw.fft.fftn(x, (2, 2), (0,))),
        (IndexError, "fftn", lambda: cw.fft.fftn(x, axes=(0, 2))),
        (IndexError, "needs an axis", lambda: cw.fft.irfftn(x, axes=())),
        (ValueError, "ortho", lambda: cw.fft.fft(x, norm="unitary")),
        (ValueError, "1 or more", lambda: cw.fft.fftfreq(0)),
        (ValueError, "spacing", lambda: cw.fft.rfftfreq(4, 0)),
        (IndexError, "fft", lambda: cw.fft.fft(x, axis=2)),
        (IndexError, "fft", lambda: cw.fft.fft(x[0, 0])),
        (IndexError, "fftshift", lambda: cw.fft.fftshift(x, 2)),
        (TypeError, "must be real", lambda: cw.fft.rfft(x)),
        (TypeError, "int32", lambda: cw.fft.fftfreq(4, dtype=cw.int32)),
    ]:
        with refused(error, phrase):
            call()


def test_frequencies_are_numpys(device):
    for n in [1, 8, 9]:
        same(cw.fft.fftfreq(n, 0.3), np.fft.fftfreq(n, 0.3))
        same(cw.fft.rfftfreq(n, d=2, dtype=cw.float32), np.fft.rfftfreq(n, 2).astype(np.float32))


def test_shifts_move_frequency_zero_to_the_middle_and_back(device):
    host = np.arange(20).reshape(4, 5)
    for axes in [None, 1, (0,)]:
        same(cw.fft.fftshift(cw.asarray(host), axes), np.fft.fftshift(host, axes))
        same(cw.fft.ifftshift(cw.asarray(host), axes), np.fft.ifftshift(host, axes))


def test_threads_transform_one_array_on_their_own_streams(device):
    host = noise((4, 1009))
    array = cw.asarray(host)

    def round_trips(factor):
        with cw.Stream(device):
            x = array * factor
            for _ in range(5):
                x = cw.fft.ifft(cw.fft.fft(x))
            return x.numpy()

    with ThreadPoolExecutor(4) as pool:
        for factor, result in enumerate(pool.map(round_trips, range(4))):
            np.testing.assert_allclose(result, host * factor, atol=1e-12)


@not_under_sanitizer
def test_a_capture_plans_for_small_factors_and_on_a_gpu_refuses_large_ones(device):
    host = noise((257,))
    x = cw.asarray(host)
    with cw.capture() as graph:
        if device.kind == "cuda":
            with refused(cw.CaptureError, "once before the capture"):
                cw.fft.fft(x)
        spectrum = cw.fft.fft(x, 240)
    graph.replay()
    close(spectrum, np.fft.fft(host, 240))


def test_a_captured_transform_outlives_many_other_plans(device):
    host = noise((3, 2018), "rfft")
    x = cw.zeros(host.shape)
    cw.fft.irfft(cw.fft.rfft(x))
    with cw.capture() as graph:
        spectrum = cw.fft.rfft(x)
        signal = cw.fft.irfft(spectrum)
    ones = cw.ones((40, 16), cw.complex128)
    for count in range(1, 40):
        assert cw.fft.fft(ones[:count]).numpy()[-1, 0] == 16
    for factor in (1, 2):
        x[...] = cw.asarray(host * factor)
        graph.replay()
        close(spectrum, np.fft.rfft(host * factor))
        close(signal, host * factor)
