"""Differences, comparisons, rounding, and the reductions that are built from others."""

import warnings

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

ROUGH = np.array([[1.25, np.nan, -3.5, 250], [np.nan] * 4, [np.inf, 0.375, -np.inf, -0.0]])


@pytest.mark.parametrize(
    "options",
    [{}, {"axis": 0}, {"n": 2}, {"n": 0}, {"n": 9}, {"prepend": np.int32(0), "append": np.int32([[1], [2]])}],
)
def test_diff_takes_each_element_from_the_next(device, options):
    host = np.int32([[1, 4, 9, 16], [2, 3, 5, 8]])
    same(cw.diff(cw.asarray(host), **options), np.diff(host, **options))


def test_diff_of_bools_is_where_they_change(device):
    same(cw.diff(cw.asarray([True, True, False])), [False, True])


@pytest.mark.parametrize("edge_order", [1, 2])
def test_a_gradient_fuses_into_what_reads_it(device, edge_order):
    host = numbered((4, 5), "float64")[0] ** 2
    down, across = cw.gradient(cw.asarray(host), 0.5, 2, edge_order=edge_order)
    with counts(launches=1):
        same(down + across, np.add(*np.gradient(host, 0.5, 2, edge_order=edge_order)))


@pytest.mark.parametrize("equal_nan", [False, True])
def test_isclose_has_numpys_rule(device, equal_nan):
    values = np.array([0, 1e-9, 1, 1 + 9e-6, 1 + 2e-5, np.inf, -np.inf, np.nan])
    x = cw.asarray(values)
    expected = np.isclose(values[:, None], values, equal_nan=equal_nan)
    same(cw.isclose(x[:, None], x, equal_nan=equal_nan), expected)
    assert cw.allclose(x, values, equal_nan=equal_nan).item() is equal_nan
    assert cw.array_equal(values, x, equal_nan).item() is equal_nan


def test_comparisons_do_not_wrap_or_broadcast(device):
    x = cw.asarray([1, 1], "uint8")
    assert cw.allclose(x, x + 1, atol=1)
    assert not cw.allclose(x, -255)
    assert not cw.array_equal(x, x[:1])


@pytest.mark.parametrize("decimals", [2, -2])
def test_round_takes_decimals(device, decimals):
    same(cw.asarray(ROUGH).round(decimals), ROUGH.round(decimals))
    same(cw.round(cw.asarray([149, 250, -351]), decimals=decimals), np.round([149, 250, -351], decimals))


def test_rounding_beyond_a_types_range_is_not_nan(device):
    x = cw.asarray([1e300, 0.0])
    same(x.round(400), [1e300, 0.0])
    same(x.round(-400), [0.0, 0.0])


def test_nan_to_num_replaces_each_part(device):
    same(cw.nan_to_num(cw.asarray(ROUGH)), np.nan_to_num(ROUGH))
    z = cw.asarray(ROUGH.view(complex))
    assert cw.nan_to_num(z, False, nan=7, neginf=-8) is z
    same(z, np.nan_to_num(ROUGH.view(complex), nan=7, neginf=-8))


def test_angles_come_in_radians_or_degrees(device):
    np.testing.assert_allclose(cw.angle(cw.asarray([1j, -1, 1 - 1j]), deg=True).numpy(), [90, 180, -45])
    same(cw.deg2rad(cw.asarray([180, 90])), [np.pi, np.pi / 2])


@pytest.mark.parametrize(
    "name", ["nansum", "nanprod", "nanmin", "nanmax", "nanmean", "nanvar", "nanstd", "ptp"]
)
def test_a_reduction_treats_nan_as_numpys_does(device, name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = getattr(np, name)(ROUGH, axis=1)
    np.testing.assert_allclose(getattr(cw, name)(cw.asarray(ROUGH), axis=1).numpy(), expected, strict=True)


def test_reductions_take_numpys_arguments(device):
    host, x = numbered((3, 4))
    same(x.mean(1, "float32"), host.mean(1, "float32"))
    same(x.var(0, ddof=1, keepdims=True), host.var(0, ddof=1, keepdims=True))


@pytest.mark.parametrize(("axis", "shape"), [(None, (2, 3, 4)), (1, (3,)), ((2, 0), (4, 2))])
def test_average_lays_its_weights_along_the_axes(device, axis, shape):
    host, x = numbered((2, 3, 4))
    host_weights, weights = numbered(shape)
    same(cw.average(x, axis, weights), np.average(host, axis, host_weights))


@pytest.mark.parametrize(
    ("call", "kind", "phrase"),
    [
        (lambda x: cw.diff(x, -1), ValueError, "negative"),
        (lambda x: cw.diff(x[0, 0]), ValueError, "0-d"),
        (lambda x: cw.gradient(x, edge_order=2), ValueError, "at least 3"),
        (lambda x: cw.gradient(x, 1, 2, 3), TypeError, "3 spacings"),
        (lambda x: cw.average(x, weights=x[0]), ValueError, "name the axes"),
    ],
)
def test_a_bad_argument_is_refused(device, call, kind, phrase):
    with refused(kind, phrase):
        call(cw.empty((2, 3)))


@pytest.mark.parametrize("count", [1, 2, 100, 2100])
@pytest.mark.parametrize("power", [1, 3])
def test_interpolation_has_numpys_values_between_even_and_uneven_points(count, power):
    rng = np.random.default_rng(count)
    points, heights = np.linspace(0, 1, count) ** power, rng.normal(size=count)
    x = np.concatenate([rng.uniform(-0.1, 1.1, 5000), points, [np.nan, np.inf]]).astype("float32")
    got = cw.interp(*map(cw.asarray, (x, points, heights)), right=7).numpy()
    np.testing.assert_allclose(got, np.interp(x, points, heights, right=7), 0, 1e-14)


def test_interpolation_follows_numpy_at_repeated_and_infinite_points():
    points, heights = [-np.inf, 0, 1, 1, 2, 3, 4, np.inf], [5, 5, 1, 2, np.inf, np.inf, np.nan, 0]
    x = np.array([-np.inf, *np.arange(-1, 5, 0.5), np.inf])
    same(cw.interp(cw.asarray(x), points, heights), np.interp(x, points, heights))
