import numpy as np
import pytest
import scipy.ndimage

import cutwater as cw
from cutwater.scipy import ndimage

from against_scipy import Call, agree, each_of, noise, untested

IMAGE, BYTES, LINE, WEIGHTS = noise(6, 7), noise(6, 7, dtype="uint8"), noise(7), noise(2, 3)
MASK, CORNER = noise(6, 7, seed=3) > -0.3, np.array([[1, 1], [0, 1]], bool)
LABELS, INDEX = noise(6, 7, dtype="int32") // 5, np.array([3, 1, 2])
SPECTRUM = np.fft.fft2(IMAGE)
MODES = ["reflect", "mirror", "nearest", "wrap", "constant", "grid-wrap", "grid-constant"]

FILTERS = [
    *(Call("correlate1d", LINE, LINE[:4], mode=mode, cval=2, origin=1) for mode in MODES[:5]),
    Call("correlate", IMAGE, WEIGHTS, origin=(0, -1)),
    Call("correlate", IMAGE, noise(8, 9)),
    Call("convolve", IMAGE, WEIGHTS * 1j),
    Call("convolve1d", IMAGE.astype("float32"), LINE[:4], 0),
    Call("uniform_filter", BYTES, (3, 2)),
    Call("uniform_filter1d", LINE, 3),
    Call("gaussian_filter", IMAGE, 0.4, (0, 1)),
    Call("gaussian_filter1d", LINE, 2, order=3, radius=2),
    *(Call(name, LINE, 0.4) for name in ("gaussian_laplace", "gaussian_gradient_magnitude")),
    *(Call(name, IMAGE) for name in ("sobel", "prewitt", "laplace")),
    *(Call(name, LINE, 3) for name in ("minimum_filter1d", "maximum_filter1d")),
    Call("minimum_filter", BYTES, (2, 3)),
    Call("maximum_filter", BYTES, footprint=CORNER, mode="constant", cval=15),
    Call("median_filter", IMAGE, 3),
    Call("median_filter", IMAGE, 6),
    Call("rank_filter", IMAGE, -2, footprint=CORNER),
    Call("percentile_filter", IMAGE, 30, 4, axes=1),
    *(Call(f"fourier_{name}", SPECTRUM, (1.5, 2)) for name in ("gaussian", "uniform", "ellipsoid")),
    Call("fourier_shift", SPECTRUM[:, :4], 1.5, 7),
]
SPLINES = [
    *(Call("map_coordinates", LINE, 6 * noise(1, 40), order=1, mode=mode, cval=2) for mode in MODES),
    *(Call("shift", LINE, 2.3, order=order, mode=mode) for order, mode in ((2, "wrap"), (3, "nearest"))),
    Call("spline_filter", IMAGE),
    Call("spline_filter1d", LINE, 5, mode="grid-wrap"),
    Call("affine_transform", IMAGE, WEIGHTS + np.eye(2, 3), output_shape=(4, 5), order=1),
    Call("rotate", IMAGE, 30, order=4, prefilter=False),
    Call("rotate", BYTES, 90, order=0),
    Call("zoom", BYTES, 1.5, order=1, mode="nearest", grid_mode=True),
    Call("zoom", noise(5, 2), (2, 0.5), order=5, mode="grid-constant"),
]
GREY = "grey_opening grey_closing morphological_gradient morphological_laplace white_tophat black_tophat"
MORPHOLOGY = [
    Call("generate_binary_structure", 3, 2),
    Call("iterate_structure", scipy.ndimage.generate_binary_structure(2, 1), 2, 1),
    Call("binary_erosion", MASK, CORNER, border_value=1),
    Call("binary_dilation", ~MASK, CORNER, 2, IMAGE > -1),
    *(Call(f"binary_{name}", MASK, CORNER) for name in ("opening", "closing", "hit_or_miss")),
    Call("binary_propagation", IMAGE > 1.5, mask=MASK),
    Call("binary_fill_holes", MASK),
    Call("grey_erosion", IMAGE, structure=WEIGHTS),
    Call("grey_dilation", LABELS * 9, structure=WEIGHTS),
    *(Call(name, LINE, 2) for name in GREY.split()),
    Call("distance_transform_edt", MASK, (1, 2**0.5)),
    Call("distance_transform_edt", np.arange(200) % 75, return_indices=True),
]
STATISTICS = "sum sum_labels mean variance standard_deviation median minimum maximum extrema center_of_mass"
MEASUREMENTS = [
    Call("label", ~MASK),
    Call("find_objects", LABELS, 5),
    Call("value_indices", LABELS, ignore_value=0),
    *(Call(name, IMAGE, LABELS, INDEX) for name in STATISTICS.split()),
    Call("mean", IMAGE, LABELS),
    Call("minimum_position", IMAGE),
    Call("minimum", np.where(MASK, IMAGE, np.nan)),
    Call("maximum_position", IMAGE, LABELS, 2),
    Call("histogram", IMAGE, -1, 1, 4, LABELS, INDEX),
    Call("labeled_comprehension", IMAGE, LABELS, [1, 9], lambda values: values.sum(), float, -1),
]
MISTAKES = [
    Call("correlate", IMAGE, LINE),
    Call("correlate1d", IMAGE, LINE, mode="unknown"),
    Call("correlate1d", IMAGE, LINE, origin=4),
    Call("gaussian_filter", IMAGE, (1, 2, 3)),
    Call("median_filter", SPECTRUM, 3),
    Call("median_filter", IMAGE),
    Call("rank_filter", IMAGE, 9, 3),
    Call("shift", IMAGE, 1, order=6),
    Call("map_coordinates", IMAGE, noise(3, 2)),
    Call("label", MASK, CORNER),
    Call("label", MASK, CORNER[0]),
    Call("minimum_filter", IMAGE, footprint=CORNER < 0),
    Call("rotate", IMAGE, 30, (0, 1, 2)),
    Call("correlate1d", IMAGE, LINE, mode="constant", cval=1j),
]
CALLS = FILTERS + SPLINES + MORPHOLOGY + MEASUREMENTS


@each_of(CALLS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("ndimage")


@each_of(MISTAKES)
def test_a_mistake_gets_scipys_kind_of_error(device, call):
    call.check_refusal("ndimage")


def test_a_spline_passes_through_the_elements_of_a_short_axis(device):
    agree(ndimage.shift(cw.asarray(LINE[:2]), 0, order=3, mode="reflect"), LINE[:2])


def test_a_filter_may_write_over_its_input(device):
    image = cw.asarray(IMAGE)
    assert ndimage.sobel(image, output=image) is image
    agree(image, scipy.ndimage.sobel(IMAGE))


@pytest.mark.parametrize("name", ["generic_laplace", "generic_gradient_magnitude"])
def test_a_derivative_of_ones_own_is_combined_over_the_axes(device, name):
    got = getattr(ndimage, name)(cw.asarray(LINE), ndimage.sobel)
    agree(got, getattr(scipy.ndimage, name)(LINE, scipy.ndimage.sobel))


def test_generic_filter_gives_each_neighbourhood_to_a_kernel(device):
    code = 'extern "C" __global__ void rise(const double* x, int n, double* y) { *y = x[n - 1] - x[0]; }'
    got = ndimage.generic_filter(cw.asarray(IMAGE), cw.RawKernel(code, "rise"), (2, 3))
    agree(got, scipy.ndimage.generic_filter(IMAGE, lambda x: x[-1] - x[0], (2, 3)))


def test_generic_filter1d_gives_each_line_to_a_kernel(device):
    code = """extern "C" __global__ void rise(const double* x, long n, double* y, long m) {
      for (long i = 0; i < m; ++i) y[i] = x[i + n - m] - x[i];
    }"""
    got = ndimage.generic_filter1d(cw.asarray(IMAGE), cw.RawKernel(code, "rise"), 3, 0)
    agree(got, scipy.ndimage.generic_filter1d(IMAGE, lambda x, y: np.subtract(x[2:], x[:-2], out=y), 3, 0))


def test_every_function_is_tried():
    assert all(name.startswith("generic_") for name in untested(ndimage, CALLS))
