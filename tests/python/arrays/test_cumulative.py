"""Cumulative sums and products."""

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

pytestmark = pytest.mark.usefixtures("device")


def whole_numbers(shape, dtype="float32"):
    """Small enough that their sums are exact in any order."""
    return np.random.default_rng(1).integers(-9, 10, shape).astype(dtype)


@pytest.mark.parametrize(
    "shape",
    [
        (1,),
        (23,),
        (24,),
        (5888,),
        (5889,),
        (400_000,),
        (9000, 1),
        (7000, 3),
        (600, 23),
        (9, 5888),
        (3, 130_001),
    ],
    ids=str,
)
def test_rows_of_any_length_start_afresh(shape):
    host = whole_numbers(shape)
    same(cw.cumulative_sum(cw.asarray(host), axis=-1), np.cumsum(host, axis=-1))


@pytest.mark.parametrize("shape", [(1, 2, 2), (3, 65, 7), (1, 9001, 3), (2, 70, 300), (5, 1, 4)], ids=str)
def test_columns_of_any_depth_are_summed(shape):
    host = whole_numbers(shape)
    same(cw.cumulative_sum(cw.asarray(host), axis=1), np.cumsum(host, axis=1))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "complex128"])
def test_totals_have_numpys_types(dtype):
    host = whole_numbers(9000, dtype)
    if dtype == "complex128":
        host += 1j * host[::-1]
    same(cw.asarray(host).cumsum(), host.cumsum())


def test_elements_are_converted_before_they_are_added():
    host = np.full(300, 1.75, np.float32)
    same(cw.cumsum(cw.asarray(host), dtype=cw.int8), np.cumsum(host, dtype=np.int8))


@pytest.mark.parametrize("shape", [(7000, 1), (7000, 2)], ids=str)
def test_halves_accumulate_in_float(shape):
    expected = np.cumsum(np.ones(shape, np.float32), axis=0).astype(np.float16)
    same(cw.cumsum(cw.ones(shape, cw.float16), 0), expected)


@pytest.mark.parametrize("axis", [0, 1])
def test_products_wrap_and_can_start_with_one(axis):
    host = whole_numbers((90, 70), "int64") | 1
    got = cw.cumulative_prod(cw.asarray(host), axis=axis, include_initial=True)
    same(got, np.cumulative_prod(host, axis=axis, include_initial=True))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", [(1000,), (200_000,), (5000, 3)])
def test_a_running_product_overflows_only_where_its_own_value_does(dtype, shape):
    after_zero = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    after_zero[0] = 0
    same(cw.cumprod(cw.asarray(after_zero), axis=0), np.zeros(shape, dtype))

    # The exponents zigzag between the type's ends, so a group's product may span twice its range.
    most = np.finfo(dtype).maxexp - 28
    exponents = (np.abs(np.arange(shape[0]) % 8 - 4) - 2) * most // 2
    factors = np.broadcast_to(2.0 ** np.diff(exponents, prepend=0), shape[::-1]).T.astype(dtype)
    same(cw.cumprod(cw.asarray(factors), axis=0), np.cumprod(factors, axis=0))


def test_views_and_deferred_arrays_are_flattened_in_row_major_order():
    host = whole_numbers((30, 40))
    same(cw.cumsum(cw.asarray(host).T[::-2] + 1), np.cumsum(host.T[::-2] + 1))
    same(cw.cumsum(cw.asarray(host)[1:]), np.cumsum(host[1:]))


def test_special_values_stay_in_their_own_row():
    host = np.full((4, 3000), -0.0, np.float32)
    host[0, 5], host[2, 2000] = np.nan, np.inf
    same(cw.cumsum(cw.asarray(host), 1), np.cumsum(host, 1))


def test_a_long_sum_is_accurate_and_repeats_its_bits():
    host = np.random.default_rng(2).random(300_000, np.float32)
    first, second = (cw.cumsum(cw.asarray(host)).numpy() for _ in range(2))
    same(first, second)
    np.testing.assert_allclose(first, np.cumsum(host, dtype=np.float64), rtol=2e-6)


def test_arrays_without_elements_or_axes_are_summed():
    same(cw.cumulative_sum(cw.zeros((0, 3), cw.float32), axis=0), np.zeros((0, 3), np.float32))
    same(cw.cumulative_sum(cw.zeros(0, cw.float32), include_initial=True), np.zeros(1, np.float32))
    same(cw.cumulative_sum(cw.full((), 3, cw.float32)), np.full(1, 3, np.float32))


def test_a_captured_sum_follows_its_input():
    x = cw.ones(20_000, cw.float32)
    with cw.capture() as graph:
        sums = cw.cumsum(x)
    for value in (2, 3):
        x[...] = value
        graph.replay()
        same(sums, np.arange(1, 20_001, dtype=np.float32) * value)


def test_a_bad_axis_is_refused():
    with refused(ValueError, "cumulative_sum", "(2, 2)", "axis"):
        cw.cumulative_sum(cw.ones((2, 2)))
    with refused(IndexError, "cumulative_prod"):
        cw.cumulative_prod(cw.ones(2), axis=1)


def test_a_real_total_of_complex_numbers_warns():
    with pytest.warns(cw.ComplexWarning):
        same(cw.cumsum(cw.asarray([1 + 1j, 2]), dtype=cw.float32), np.float32([1, 3]))
