"""Finding nonzero elements, and places in sorted arrays."""

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("size", [0, 1, 17, 2048, 4097, 50_000])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
def test_every_selected_position_is_found_wherever_the_mask_starts(size, share):
    host = np.random.default_rng(size).random(size + 3) < share
    mask = cw.asarray(host)
    same(cw.flatnonzero(mask[3:]), np.flatnonzero(host[3:]))
    same(cw.flatnonzero(mask[:size]), np.flatnonzero(host[:size]))


def test_coordinates_are_in_row_major_order_of_the_view():
    host = np.random.default_rng(0).choice(np.float32([0, -0.0, np.nan, 2]), (5, 6, 7))
    x, host = cw.asarray(host).mT, host.mT
    found = x.nonzero()
    assert isinstance(found, tuple)
    for got, expected in zip(found, host.nonzero(), strict=True):
        same(got, expected)
    same(cw.argwhere(x), np.argwhere(host))
    same(cw.count_nonzero(x, axis=(0, 2), keepdims=True), np.count_nonzero(host, axis=(0, 2), keepdims=True))


def test_an_empty_array_has_no_coordinates():
    assert [each.shape for each in cw.nonzero(cw.ones((3, 0)))] == [(0,), (0,)]
    assert cw.argwhere(cw.ones((3, 0))).shape == (0, 2)


def test_an_array_without_axes_has_a_position_but_no_coordinates():
    x = cw.asarray(True)
    same(cw.flatnonzero(x), np.flatnonzero(True))
    same(cw.argwhere(x), np.argwhere(True))
    with refused(ValueError, "nonzero", "0-d"):
        cw.nonzero(x)


@pytest.mark.parametrize("name", ["nonzero", "flatnonzero", "argwhere"])
def test_a_size_that_depends_on_values_cannot_be_captured(name):
    x = cw.ones(4, cw.bool)
    with cw.capture(), refused(cw.CaptureError, name, "size of its result depends on the values"):
        getattr(cw, name)(x)
