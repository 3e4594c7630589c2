"""Images that are large enough for the kernels that work on tiles."""

import numpy as np
import pytest
import scipy.ndimage

import cutwater as cw
from cutwater.scipy import ndimage

from against_scipy import Call, agree, each_of, noise

pytestmark = pytest.mark.usefixtures("device")

# The first has a tile that touches no edge. The rows of the second are not whole words.
WIDE, ODD = noise(75, 272, dtype="float32"), noise(35, 67)
BYTES, STACK = noise(20, 50, dtype="uint8") * 13, noise(17, 18, 52, dtype="float32")
MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]

CALLS = [
    Call("gaussian_filter", WIDE, 2),
    Call("gaussian_filter", ODD, (1, 2), (1, 0), mode=["wrap", "nearest"]),
    Call("gaussian_filter", STACK, 0.7),
    Call("gaussian_filter", BYTES, 1),
    *(Call("gaussian_filter1d", ODD[:16], 6, 0, mode=mode, cval=3) for mode in MODES),
    *(Call("correlate", ODD, noise(3, 4), mode=mode, cval=3, origin=(1, -2)) for mode in MODES),
    Call("convolve", WIDE, noise(7, 7)),
    Call("convolve", ODD, noise(3, 3) * 1j),
    Call("convolve1d", WIDE[1:, 1:], noise(6), origin=2),
    Call("uniform_filter", WIDE, 5),
    Call("uniform_filter", ODD, (4, 3), origin=(-2, 1)),
    Call("uniform_filter", BYTES, 3),
    *(Call("sobel", image, axis) for image in (WIDE, ODD) for axis in (0, 1)),
    *(Call("prewitt", ODD, mode="constant", cval=cval) for cval in (0, 2)),
    Call("maximum_filter", WIDE, 5, mode="constant", cval=1),
    Call("minimum_filter", ODD, (2, 7), origin=(0, 3)),
    Call("median_filter", WIDE, 3),
    Call("median_filter", ODD, 5),
    Call("median_filter", ODD, (7, 1)),
    *(Call("rank_filter", ODD, rank, (2, 3)) for rank in range(6)),
    Call("rank_filter", ODD, 1, footprint=np.eye(3)),
    # At 30 degrees a point falls exactly on the edge, where the host's rounding decides what SciPy gives.
    *(Call("rotate", image, 31, order=order, cval=2) for image in (WIDE, ODD) for order in (1, 3)),
    Call("rotate", BYTES, 90, order=1),
    Call("affine_transform", ODD[:2, :1], np.diag([0.1, 0]), output_shape=(12, 3), prefilter=False),
]


@each_of(CALLS)
def test_each_call_agrees_with_scipy(call):
    call.check("ndimage")


def test_a_nan_under_a_weight_of_zero_is_not_read():
    image, weights = ODD.copy(), np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
    image[9, 9] = np.nan
    agree(ndimage.correlate(cw.asarray(image), weights), scipy.ndimage.correlate(image, weights))


@pytest.mark.parametrize("name", ["gaussian_filter", "uniform_filter", "maximum_filter", "median_filter"])
def test_a_filter_over_both_axes_is_one_launch(name):
    image = cw.asarray(WIDE).eval()
    before = cw.stats().launches
    getattr(ndimage, name)(image, 2).eval()
    assert cw.stats().launches == before + 1


def test_the_result_may_replace_the_image():
    image = cw.asarray(ODD)
    assert ndimage.sobel(image, output=image) is image
    agree(image, scipy.ndimage.sobel(ODD))
