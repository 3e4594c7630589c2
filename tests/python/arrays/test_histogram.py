import warnings

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

pytestmark = pytest.mark.usefixtures("device")


def sample(dtype, shape=(30, 20)):
    return (np.random.default_rng(0).random(shape) * 97.3).astype(dtype)


def agree(x, **options):
    for got, expected in zip(cw.histogram(cw.asarray(x), **options), np.histogram(x, **options), strict=True):
        same(got, expected)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("ends", [None, (10, 50), (0.1, 70.7), (np.float64(0.1), np.float32(70.7))], ids=str)
def test_equal_bins_have_numpys_edges_and_counts(dtype, ends):
    agree(sample(dtype), bins=37, range=ends)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_what_lies_on_or_beside_an_edge_is_in_numpys_bin(dtype):
    edges = np.histogram_bin_edges(np.empty(0, dtype), 199, (-0.3, 1.1))
    beside = [np.nextafter(edges, -np.inf), edges, np.nextafter(edges, np.inf), [np.nan, np.inf, -np.inf]]
    agree(np.concatenate(beside, dtype=dtype), bins=199, range=(-0.3, 1.1))


@pytest.mark.parametrize("edges", [[0, 10, 10, 50, 96], [-np.inf, 2.5, np.inf], [3, 3], [5]], ids=str)
@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_edges_may_be_given(edges, dtype):
    x = sample(dtype).round()
    agree(x, bins=edges)
    same(cw.histogram(cw.asarray(x), cw.asarray(edges))[0], np.histogram(x, edges)[0])


@pytest.mark.parametrize("dtype", ["bool", "int32", "float32", "float64", "complex128"])
def test_weights_are_summed_in_their_own_type(dtype):
    weights = sample("int64")[::-1] % 5 * (1 - 2j if dtype == "complex128" else 1)
    agree(sample("float64"), range=(5, 90), weights=weights.astype(dtype))


@pytest.mark.parametrize("bins", [7, [0, 1, 30, 80]], ids=str)
def test_a_density_follows_numpy(bins):
    agree(sample("float32"), bins=bins, density=True)
    agree(sample("float32"), bins=bins, density=True, weights=sample("float64").round())


@pytest.mark.parametrize(
    "x", [np.empty((0, 3)), np.full(5, 2.0), np.array(3), np.arange(9000.0)], ids=np.shape
)
def test_any_number_of_elements_and_bins_works(x):
    agree(x)
    agree(x, bins=9000)


def test_bools_count_as_bytes_and_a_range_may_be_arrays():
    same(cw.histogram(cw.asarray([True, False, True]), 2)[0], np.array([1, 2]))
    x = sample("float32")
    a = cw.asarray(x)
    same(cw.histogram(a.T, range=(a.min(), a.max()))[1], np.histogram(x, range=(x.min(), x.max()))[1])


def test_numpys_function_stays_on_the_device():
    x = sample("float64")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        counts, _ = np.histogram(cw.asarray(x), 5)
    assert isinstance(counts, cw.Array)
    same(counts, np.histogram(x, 5)[0])


@pytest.mark.parametrize(
    ("options", "builtin", "phrase"),
    [
        ({"bins": 0}, ValueError, "at least one"),
        ({"bins": 2.5}, TypeError, "whole number"),
        ({"bins": "best"}, ValueError, "no rule"),
        ({"bins": [3, 1]}, ValueError, "must not decrease"),
        ({"bins": [[1, 2]]}, ValueError, "vector of edges"),
        ({"range": (2, 1)}, ValueError, "rising"),
        ({"range": (0, np.inf)}, ValueError, "not finite"),
        ({"a": [1, np.nan]}, ValueError, "not finite"),
        ({"a": [1j]}, TypeError, "complex"),
        ({"weights": [1, 2]}, ValueError, "must be equal"),
    ],
)
def test_bad_arguments_are_refused(options, builtin, phrase):
    with refused(builtin, "histogram", phrase):
        cw.histogram(**{"a": cw.arange(3.0)} | options)


@pytest.mark.parametrize("bins", [300, 5000, np.geomspace(1, 90, 50)], ids=np.size)
def test_many_blocks_count_an_unaligned_array(bins):
    x = sample("float64", 20_001)
    same(cw.histogram(cw.asarray(x)[1:], bins)[0], np.histogram(x[1:], bins)[0])
