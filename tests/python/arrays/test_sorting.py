"""Sorts and medians."""

import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, FLOATS, any_bits, refused, same

pytestmark = pytest.mark.usefixtures("device")

LONGEST_IN_A_BLOCK = 4608


def stable_order(host, axis=-1, descending=False):
    if host.dtype.name not in FLOATS:
        return np.argsort(~host if descending else host, axis, stable=True)
    with np.errstate(invalid="ignore"):
        wide = host.astype(np.float64)
    return np.argsort(-wide if descending else wide, axis, stable=True)


def check_sort(host, axis=-1, descending=False):
    got = cw.sort(cw.asarray(host), axis=axis, descending=descending).numpy()
    expected = np.take_along_axis(host, stable_order(host, axis, descending), axis)
    assert got.dtype == host.dtype
    same(got.view(f"u{host.itemsize}"), expected.view(f"u{host.itemsize}"))


def check_argsort(host, axis=-1, descending=False):
    same(cw.argsort(cw.asarray(host), axis=axis, descending=descending), stable_order(host, axis, descending))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", DTYPES)
def test_short_rows_of_each_type_are_sorted_stably(dtype, descending):
    host = any_bits((3, 500), dtype)
    check_sort(host, descending=descending)
    check_argsort(host, descending=descending)


@pytest.mark.parametrize("length", [1, 2, 9, 10, 19, 64, 289, 1000, LONGEST_IN_A_BLOCK])
def test_short_rows_of_any_length_stay_apart(length):
    host = any_bits((3000 // length + 2, length), "float32")
    check_sort(host)
    check_argsort(host)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["int32", "uint32", "float16", "bfloat16", "float64"])
def test_long_rows_keep_their_bits(dtype, descending):
    check_sort(any_bits((2, 10_000), dtype), descending=descending)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "int64"])
def test_long_rows_are_sorted_stably(dtype, descending):
    check_argsort(any_bits((2, 10_000), dtype), descending=descending)


@pytest.mark.parametrize("length", [LONGEST_IN_A_BLOCK + 1, 2 * LONGEST_IN_A_BLOCK, 100_000])
def test_a_long_row_may_end_anywhere_in_a_tile(length):
    check_sort(any_bits(length, "int32"))


def test_long_rows_may_differ_in_different_bytes():
    masks = np.array([[0], [0xFF], [0xFF00], [0xFF0000FF00], [0xFFFFFF], [-1 << 56]])
    check_argsort(any_bits((len(masks), 6000), "int64") & masks)


@pytest.mark.parametrize("descending", [False, True])
def test_complex_numbers_go_by_their_nans_and_then_their_parts(descending):
    host = (
        np.random.default_rng(8).choice(np.float32([-1, 0, 2, np.inf, np.nan]), (2, 200)).view(np.complex64)
    )
    sign = -1 if descending else 1
    order = np.lexsort([sign * host.imag, sign * host.real, np.isnan(host.imag), np.isnan(host.real)])
    same(cw.argsort(cw.asarray(host), descending=descending), order)
    got = cw.sort(cw.asarray(host), descending=descending).numpy()
    same(got.view(np.float32), np.take_along_axis(host, order, -1).view(np.float32))


@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_any_axis_of_a_view_is_sorted(axis):
    host = any_bits((5, 6, 14), "int32")
    result = cw.sort(cw.asarray(host)[::-1, :, ::2], axis)
    same(result, np.sort(host[::-1, :, ::2], axis))
    assert result.element_strides[-1] == 1


def test_the_method_sorts_only_its_view_in_place():
    host = any_bits((6, 8), "int32")
    x = cw.asarray(host)
    same(x.argsort(0, "mergesort"), host.argsort(0, "mergesort"))
    assert x[1:5].sort(axis=0) is None
    host[1:5].sort(axis=0)
    same(x, host)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3), (0, 9000)], ids=str)
def test_an_empty_array_is_sorted_already(shape):
    check_sort(np.zeros(shape, np.float32))
    check_argsort(np.zeros(shape, np.float32))


def test_a_captured_sort_follows_its_input():
    host = any_bits(9000, "int32")
    x = cw.zeros(9000, cw.int32)
    with cw.capture() as graph:
        result = cw.sort(x)
    for values in (host, host & 0xFF):
        x[...] = cw.asarray(values)
        graph.replay()
        same(result, np.sort(values))


def test_a_bad_axis_or_kind_is_refused():
    with refused(IndexError, "argsort"):
        cw.argsort(cw.ones(3), axis=1)
    with refused(IndexError, "sort"):
        cw.sort(cw.ones(()))
    with refused(ValueError, "bogosort", "stable"):
        cw.sort(cw.ones(3), kind="bogosort")


@pytest.mark.parametrize("axis", [None, 1, (2, 0)], ids=str)
def test_the_median_is_the_middle_unless_there_is_a_nan(axis):
    host = np.random.default_rng(4).standard_normal((4, 5, 6), np.float32)
    same(cw.median(cw.asarray(host), axis, keepdims=True), np.median(host, axis, keepdims=True))
    host[1, 2, 3] = np.nan
    same(cw.median(cw.asarray(host), axis), np.median(host, axis))


def test_the_median_of_integers_does_not_overflow():
    same(cw.median(cw.asarray([127, 126, -5, 127], dtype=cw.int8)), np.float64(126.5))


def test_the_median_of_nothing_is_nan():
    same(cw.median(cw.ones((2, 0), cw.int8), axis=1), np.full(2, np.nan))
