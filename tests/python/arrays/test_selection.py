"""Quantiles and partitions of rows that are long enough to be selected from, and not sorted."""

import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, any_bits, same

pytestmark = pytest.mark.usefixtures("device")

# One block takes a row of the first. Several share the second, whose last piece is short.
ROWS, ONE_ROW = (2, 10_301), (1, 33_001)


def comparable(host):
    with np.errstate(invalid="ignore"):  # Some of the NaNs signal.
        return host.astype("float32") if host.dtype.name == "bfloat16" else host


def equal(array, expected):
    """Either zero will do."""
    assert array.dtype == expected.dtype
    np.testing.assert_array_equal(comparable(array.numpy()), comparable(expected))


def ordered(host, axis=-1):
    return np.sort(comparable(host), axis)


def check_partition(got, host, ranks, axis=-1):
    """Sorting the stretches between the ranks must sort the whole."""
    cuts = sorted({rank % host.shape[axis] + side for rank in ranks for side in (0, 1)})
    joined = np.concatenate([ordered(part, axis) for part in np.split(got, cuts, axis)], axis)
    np.testing.assert_array_equal(joined, ordered(host, axis))


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_type_is_partitioned_around_several_ranks(dtype):
    host = any_bits(ROWS, dtype)
    ranks = [700, -1, 0, 9000, 3, 1400, 5000, 5001][: host.itemsize]  # With more, the rows would be sorted.
    check_partition(cw.partition(cw.asarray(host), ranks).numpy(), host, ranks)


@pytest.mark.parametrize("shape", [ROWS, ONE_ROW])
@pytest.mark.parametrize("ranks", [[900], range(5, 9000, 2500), range(0, 9000, 300)])
def test_positions_partition_each_row(shape, ranks):
    host = any_bits(shape, "float32")
    positions = cw.argpartition(cw.asarray(host), list(ranks)).numpy()
    same(np.sort(positions), np.broadcast_to(np.arange(shape[1]), shape))
    check_partition(np.take_along_axis(host, positions, -1), host, ranks)


def test_a_partition_runs_along_any_axis():
    host = any_bits((1600, 3), "int32")
    check_partition(cw.partition(cw.asarray(host), 40, 0).numpy(), host, [40], 0)
    check_partition(cw.partition(cw.asarray(host), -9, None).numpy(), host.ravel(), [-9])


@pytest.mark.parametrize("shape", [ROWS, ONE_ROW])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64", "float64"])
def test_percentiles_are_the_elements_that_numpy_picks(shape, dtype):
    host, shares = any_bits(shape, dtype), [0, 10, 10.01, 33, 50, 51, 75, 90, 99, 100]
    expected = np.nanpercentile(host, shares, 1, method="lower")
    equal(cw.nanpercentile(cw.asarray(host), shares, 1, method="lower"), expected)


@pytest.mark.parametrize("length", [4096, 40_000])
@pytest.mark.parametrize("spread", [0, 1e-13, 1e-6, 1])
def test_close_numbers_are_told_apart(length, spread):
    """The closer they are, the later a block's candidates fit in its room, if ever."""
    host = 1 + spread * np.random.default_rng(0).normal(size=length + 1)
    same(cw.median(cw.asarray(host)[1:]), np.median(host[1:]))
    same(cw.median(cw.asarray(np.sort(host))), np.median(host))
    same(cw.quantile(cw.asarray(host), [0.2, 0.777]), np.quantile(host, [0.2, 0.777]))


@pytest.mark.parametrize("length", [1500, 33_000])
def test_one_nan_wins_in_its_own_row_unless_it_is_left_out(length):
    host = np.random.default_rng(1).normal(size=(2, length)).astype("float32")
    host[1, -7] = -np.nan
    array = cw.asarray(host)
    same(cw.median(array, 1), np.median(host, 1))
    same(cw.nanmedian(array, 1), np.nanmedian(host, 1))
    same(cw.percentile(array, 0, 1), np.percentile(host, 0, 1))
    same(cw.nanmedian(cw.full(length, np.nan)), np.float64(np.nan))


def test_a_long_row_is_not_sorted_and_nothing_waits():
    array = cw.arange(5000.0).eval()
    with cw.profile() as profile:
        cw.percentile(array, 90).eval()
    names = " ".join(row.name for row in profile.rows)
    assert "Select" in names
    assert "Sort" not in names
    with cw.capture() as graph:
        middle = cw.median(array).eval()
    array *= 2
    graph.replay()
    assert middle.item() == 4999
