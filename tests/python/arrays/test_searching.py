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


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "int64", "complex128"])
def test_a_mask_selects_elements_of_each_size(dtype):
    rng = np.random.default_rng(6)
    host, mask = rng.integers(100, size=(90, 101)).astype(dtype), rng.random((90, 101)) < 0.4
    same(cw.asarray(host)[cw.asarray(mask)], host[mask])


@pytest.mark.parametrize("rank", [0, 1, 2])
@pytest.mark.parametrize("last", [0, 5])
def test_a_mask_over_the_first_axes_selects_whole_rows(rank, last):
    host = np.arange(12 * last, dtype=np.float32).reshape(3, 4, last)
    mask = np.asarray(np.arange(12).reshape(3, 4)[(..., *[0] * (2 - rank))] % 3 == 0)
    same(cw.asarray(host)[cw.asarray(mask)], host[mask])


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32", "complex64"])
def test_a_value_finds_its_place_in_a_sorted_array(dtype, side):
    rng = np.random.default_rng(7)
    pool = np.arange(-20, 20).astype(dtype)
    if pool.dtype.kind in "fc":
        pool[:4] = np.nan, -0.0, np.inf, -np.inf
    if pool.dtype.kind == "c":
        pool.imag = rng.choice([0, 1, np.nan], 40)
    host, values = np.sort(rng.choice(pool, 50)), rng.choice(pool, (30, 20))
    same(cw.searchsorted(cw.asarray(host), cw.asarray(values), side), np.searchsorted(host, values, side))


def test_a_search_takes_numbers_other_types_and_a_sorter():
    x = cw.asarray([30, 10, 20], dtype=cw.int8)
    order = cw.argsort(x)
    for value in (20, 20.5, 1000, -1000):
        same(x.searchsorted(value, sorter=order), np.searchsorted([10, 20, 30], value))
    same(cw.searchsorted(x[:0], x), np.zeros(3, np.int64))


def test_a_search_refuses_what_is_not_a_sorted_vector():
    x = cw.arange(4)
    with refused(ValueError, "searchsorted", "(2, 2)"):
        cw.searchsorted(x.reshape(2, 2), 1)
    with refused(ValueError, "middle", "left"):
        cw.searchsorted(x, 1, side="middle")
    with refused(ValueError, "sorter", "(3,)"):
        cw.searchsorted(x, 1, sorter=x[:3])
    with refused(TypeError, "sorter", "float64"):
        cw.searchsorted(x, 1, sorter=x * 1.0)
    with refused(IndexError):
        cw.searchsorted(x, 1, sorter=x + 1).item()
