"""Random numbers, against NumPy's distributions."""

import itertools

import numpy as np
import pytest

import cutwater as cw
from cutwater.random import default_rng

from expect import INTEGERS, refused, same

DRAWS = 20_000


def alike(array, expected):
    """Kolmogorov and Smirnov's test, which two samples of one distribution fail once in 100,000 times."""
    got, expected = np.sort(array.numpy(), axis=None), np.sort(expected, axis=None)
    below = [np.searchsorted(sample, expected, "right") / sample.size for sample in (got, expected)]
    assert np.abs(below[0] - below[1]).max() < 2.47 * np.sqrt(1 / got.size + 1 / expected.size)


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("random", [()]),
        ("uniform", [(-3, 5)]),
        ("integers", [(7,), (-5, 5), (0, 3 * 2**61)]),
        ("standard_normal", [()]),
        ("normal", [(2, 3), (1, 0)]),
        ("lognormal", [(1, 0.5)]),
        ("standard_exponential", [()]),
        ("exponential", [(4,)]),
        ("standard_gamma", [(0,), (0.02,), (0.7,), (1,), (1e9,)]),
        ("gamma", [(2.5, 3)]),
        ("beta", [(2, 5), (0.5, 0.5), (0.3, 40)]),
        ("chisquare", [(1,), (9,)]),
        ("poisson", [(0,), (0.1,), (9.9,), (10,), (40,), (1e9,)]),
        (
            "binomial",
            [(0, 0.5), (9, 0), (9, 1), (5, 0.3), (20, 0.5), (100, 0.8), (10**9, 1e-9), (10**9, 0.4)],
        ),
    ],
)
def test_a_distribution_is_numpys(device, method, parameters):
    for given in parameters:
        got = getattr(default_rng(1), method)(*given, size=DRAWS)
        expected = getattr(np.random.default_rng(1), method)(*given, size=5 * DRAWS)
        assert got.dtype == expected.dtype
        alike(got, expected)


@pytest.mark.parametrize("method", ["random", "standard_normal", "standard_exponential"])
def test_float32_is_drawn_too(device, method):
    got = getattr(default_rng(2), method)(DRAWS, cw.float32)
    assert got.dtype == cw.float32
    alike(got, getattr(np.random.default_rng(2), method)(5 * DRAWS))


def test_extreme_parameters_lose_no_accuracy(device):
    rng, normal = default_rng(3), np.random.default_rng(3).normal
    alike(rng.poisson(1e18, DRAWS), normal(1e18, 1e9, DRAWS))
    alike(rng.binomial(4 * 10**18, 0.5, DRAWS), normal(2e18, 1e9, DRAWS))
    assert rng.beta(1e-5, 3e-5, DRAWS).numpy().mean() == pytest.approx(0.25, abs=0.015)
    same(rng.gamma(np.nan, size=DRAWS), np.full(DRAWS, np.nan))


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integers_reach_both_ends_of_their_type(device, dtype):
    least, most = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    rng = default_rng(4)
    same(np.unique(rng.integers(least, least + 2, 64, dtype).numpy()), np.array([least, least + 1], dtype))
    same(np.unique(rng.integers(most - 1, most + 1, 64, dtype).numpy()), np.array([most - 1, most], dtype))
    same(rng.integers(most, most, 64, dtype, endpoint=True), np.full(64, most, dtype))
    with refused(ValueError, dtype):
        rng.integers(*((-1, most) if dtype == "uint64" else (least, most + 2)), dtype=dtype)


def test_parameters_broadcast(device):
    rng = default_rng(5)
    got = rng.normal(cw.asarray([[0.0], [100.0]]), [1, 2, 3], (2000, 2, 3)).numpy()
    np.testing.assert_allclose(got.mean(axis=0), [[0] * 3, [100] * 3], atol=0.3)
    np.testing.assert_allclose(got.std(axis=0), [[1, 2, 3]] * 2, rtol=0.1)
    assert rng.integers([-3, 10], np.array([-2, 11])).tolist() == [-3, 10]
    assert (rng.random().shape, rng.poisson(size=(0, 3)).shape) == ((), (0, 3))


def test_out_is_filled_and_returned(device):
    out = cw.zeros(8, cw.float32)
    assert default_rng(6).random(dtype=cw.float32, out=out) is out
    same(out, default_rng(6).random(8, cw.float32).numpy())


def test_bad_parameters_are_refused_and_draw_nothing(device):
    rng, pair = default_rng(13), cw.asarray([1.0, -1.0])
    for error, phrase, call in [
        (ValueError, "negative", lambda: default_rng(-1)),
        (TypeError, "integer", lambda: default_rng(1.5)),
        (TypeError, "int32", lambda: rng.random(3, cw.int32)),
        (TypeError, "float32", lambda: rng.integers(3, dtype=cw.float32)),
        (TypeError, "float16", lambda: rng.random(3, cw.float16)),
        (TypeError, "None", lambda: rng.standard_gamma(None)),
        (TypeError, "complex", lambda: rng.normal(1j)),
        (TypeError, "integers", lambda: rng.binomial(pair, 0.5)),
        (ValueError, "-1", lambda: rng.random(-1)),
        (ValueError, "broadcast", lambda: rng.normal(pair, size=3)),
        (ValueError, "`scale`", lambda: rng.normal(0, -1)),
        (ValueError, "each element of `scale`", lambda: rng.exponential(pair)),
        (ValueError, "high - low", lambda: rng.uniform(1, 0)),
        (OverflowError, "finite", lambda: rng.uniform(0, np.inf)),
        (ValueError, "less than", lambda: rng.integers(0)),
        (ValueError, "less than", lambda: rng.integers([0, 3], 3)),
        (ValueError, "whole", lambda: rng.integers(np.inf)),
        (TypeError, "`dtype`", lambda: rng.random(dtype="float64", out=cw.zeros(2, cw.float32))),
        (ValueError, "`b`", lambda: rng.beta(1, 0)),
        (ValueError, "`lam`", lambda: rng.poisson(np.nan)),
        (ValueError, "`n`", lambda: rng.binomial(-1, 0.5)),
        (ValueError, "`p`", lambda: rng.binomial(3, 1.5)),
        (ValueError, "-1", lambda: rng.spawn(-1)),
        (ValueError, "0 items", lambda: rng.choice(0)),
        (ValueError, "without replacement", lambda: rng.choice(3, 4, replace=False)),
        (ValueError, "only 1", lambda: rng.choice(2, 2, replace=False, p=[1.0, 0.0])),
        (ValueError, "sum to 1", lambda: rng.choice(2, p=[0.5, 0.6])),
        (ValueError, "0 or more", lambda: rng.choice(2, p=[2.0, -1.0])),
        (ValueError, "3 items", lambda: rng.choice(3, p=[0.5, 0.5])),
        (TypeError, "0-d", lambda: rng.shuffle(pair[0])),
    ]:
        with refused(error, phrase):
            call()
    same(rng.random(8), default_rng(13).random(8).numpy())


def test_every_order_is_as_likely(device):
    rng = default_rng(14)
    drawn = [tuple(rng.permutation(3).tolist()) for _ in range(180)]
    assert all(12 < drawn.count(order) < 50 for order in itertools.permutations(range(3)))


def test_slices_are_permuted_whole(device):
    host = np.arange(300).reshape(3, 100)
    order = default_rng(15).permutation(100).numpy()
    same(np.sort(order), np.arange(100))
    array = cw.asarray(host)
    same(default_rng(15).permutation(array, axis=1), host[:, order])
    default_rng(15).shuffle(array.T)
    same(array, host[:, order])


def test_choice_follows_the_probabilities(device):
    p = np.array([0, 0.2, 0, 0.5, 0.3, 0])
    got = default_rng(16).choice(np.arange(6) * 10, (2, DRAWS), p=p).numpy()
    assert set(got.flat) == {10, 30, 40}
    np.testing.assert_allclose(np.bincount(got.ravel() // 10, minlength=6) / got.size, p, atol=0.01)
    assert default_rng(16).choice(cw.zeros((2, 5, 3)), (4, 6), axis=1).shape == (2, 4, 6, 3)


def test_choice_without_replacement_follows_the_probabilities(device):
    p = np.linspace(0, 2, 4000) / 4000
    got = default_rng(17).choice(4000, 2000, replace=False, p=p)
    assert len(set(got.tolist()) - {0}) == 2000
    alike(got, np.random.default_rng(17).choice(4000, 2000, replace=False, p=p))


@pytest.mark.parametrize("items", [2000, 70_000, 10**15])
def test_choice_without_replacement_repeats_nothing(device, items):
    got = default_rng(18).choice(items, (2, 1000), replace=False)
    values = got.numpy()
    assert len(set(values.flat)) == 2000
    assert 0 <= values.min() <= values.max() < items
    alike(got, np.random.default_rng(18).integers(items, size=DRAWS))
    assert abs(np.corrcoef(values)[0, 1]) < 0.15


def test_the_older_names_draw_from_a_generator(device):
    cw.random.seed(19)
    for older in [cw.random, cw.random.RandomState(19)]:
        rng = default_rng(19)
        same(older.rand(2, 4), rng.random((2, 4)).numpy())
        same(older.randn(8, dtype=cw.float32), rng.standard_normal(8, cw.float32).numpy())
        same(older.randint(3, 9, 8), rng.integers(3, 9, 8).numpy())
        same(older.random_sample(), rng.random().numpy())
        same(older.choice(5, 8), rng.choice(5, 8).numpy())


SIZES = [5e-324, 1e-309, 1e-3, 1, 1e300, 1.7e308, np.inf]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("method", "first", "second"),
    [
        ("beta", SIZES, SIZES),
        ("gamma", [0, *SIZES], [0, *SIZES]),
        ("normal", [0, -1e38], [0, *SIZES]),
        ("lognormal", [0, -1e38], [0, *SIZES]),
        ("exponential", [0, *SIZES], None),
        ("chisquare", SIZES, None),
    ],
)
def test_no_draw_is_nan_at_the_edges_of_the_parameters(device, method, first, second, dtype):
    parameters = [np.array(first)[:, None], *([second] if second else [])]
    draws = getattr(default_rng(0), method)(
        *parameters, size=(200, len(first), len(second or [0])), dtype=dtype
    )
    assert not cw.isnan(draws).any()


@pytest.mark.parametrize(("a", "b"), [(4e-309, 1e-309), (5e-324, 1.5e-323), (1.7e308, 1e308), (1e-3, 2e-3)])
def test_beta_keeps_its_mean_at_the_edges(device, a, b):
    assert default_rng(0).beta(a, b, DRAWS).mean().item() == pytest.approx(1 / (1 + b / a), abs=0.015)


def test_a_draw_that_fits_does_not_overflow_or_underflow_on_the_way(device):
    same(
        default_rng(0).normal(-(2.0**1023), 2.0**1023, 100),
        (2.0**1023 * default_rng(0).normal(-1, 1, 100)).numpy(),
    )
    # Below its scale, the logarithm of a small shape's draw is exponential, with a mean of -1 / shape.
    draws = default_rng(0).gamma(1e-3, 1e300, DRAWS)
    assert (draws == 0).mean().item() == pytest.approx(np.exp(-1e-3 * (745.1 + np.log(1e300))), abs=0.015)


def test_counts_reach_the_end_of_int64(device):
    most = 2**63 - 1
    assert default_rng(0).binomial(most, [0, 1]).tolist() == [0, most]
    assert default_rng(0).poisson(9.22e18).item() == pytest.approx(9.22e18, rel=1e-8)
    assert default_rng(0).normal([10**20], 0).tolist() == [1e20]
    with refused(OverflowError, "choice"):
        default_rng(0).choice(2**64)


def test_a_draw_takes_the_type_and_the_places_of_out(device):
    x = cw.zeros(6, cw.float32)
    cw.random.default_rng(1).random(out=x[::2])
    same(x.reshape(3, 2).T, [cw.random.default_rng(1).random(3, cw.float32).get(), np.zeros(3, "float32")])
