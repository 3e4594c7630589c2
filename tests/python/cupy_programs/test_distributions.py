"""The distributions that are composed of other draws, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

import cutwater as cw
from cutwater.random import default_rng

from expect import refused, same
from processes import output_of_code

DRAWS = 4000
SIZES = [5e-324, 1e-3, 1, 1e300, 1.7e308, np.inf]


@pytest.mark.parametrize(
    ("method", "parameters", "expected"),
    [
        ("laplace", (1, 2), stats.laplace(1, 2)),
        ("logistic", (1, 2), stats.logistic(1, 2)),
        ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
        ("rayleigh", (2,), stats.rayleigh(0, 2)),
        ("weibull", (1.5,), stats.weibull_min(1.5)),
        ("pareto", (3,), stats.lomax(3)),
        ("power", (3,), stats.powerlaw(3)),
        ("standard_cauchy", (), stats.cauchy()),
        ("standard_t", (1.5,), stats.t(1.5)),
        ("standard_t", (np.inf,), stats.norm()),
        ("f", (3, 0.5), stats.f(3, 0.5)),
        ("noncentral_chisquare", (0.5, 3), stats.ncx2(0.5, 3)),
        ("noncentral_chisquare", (2, 1e20), stats.norm(1e20, 2e10)),
        ("noncentral_f", (3, 7, 4), stats.ncf(3, 7, 4)),
        ("triangular", (-1, 0, 3), stats.triang(0.25, -1, 4)),
        ("wald", (2, 5), stats.invgauss(2 / 5, 0, 5)),
        ("wald", (np.inf, 5), stats.levy(0, 5)),
        ("vonmises", (0, 0), stats.uniform(-np.pi, 2 * np.pi)),
        ("vonmises", (0, 2), stats.vonmises(2)),
        ("vonmises", (1, 1e8), stats.norm(1, 1e-4)),
        ("geometric", (0.2,), stats.geom(0.2)),
        ("negative_binomial", (2.5, 0.3), stats.nbinom(2.5, 0.3)),
        ("logseries", (0.9,), stats.logser(0.9)),
        ("zipf", (2.5,), stats.zipf(2.5)),
        ("hypergeometric", (7, 9, 5), stats.hypergeom(16, 7, 5)),
        ("hypergeometric", (900, 400, 1000), stats.hypergeom(1300, 900, 1000)),
    ],
)
def test_a_distribution_is_scipys(device, method, parameters, expected):
    draws = getattr(default_rng(1), method)(*parameters, size=DRAWS).get()
    assert draws.dtype == getattr(np.random.default_rng(), method)(*parameters, size=1).dtype
    values, times = np.unique(draws, return_counts=True)
    # Kolmogorov's bound, which a right sample passes all but once in 100,000 times.
    assert np.abs(times.cumsum() / DRAWS - expected.cdf(values)).max() < 2.47 / DRAWS**0.5


@pytest.mark.parametrize(
    ("method", "axes"),
    [
        ("laplace", [[0, -1e300], [0, *SIZES]]),
        ("weibull", [[0, *SIZES]]),
        ("pareto", [SIZES]),
        ("power", [SIZES]),
        ("standard_t", [SIZES]),
        ("f", [SIZES, SIZES]),
        ("noncentral_chisquare", [SIZES, [0, *SIZES]]),
        ("noncentral_f", [SIZES, SIZES, [0, *SIZES]]),
        ("wald", [SIZES, SIZES]),
        ("vonmises", [[0, 1e300], [0, *SIZES]]),
        ("triangular", [[-1e300, 0], [0], [5e-324, 1e300]]),
    ],
)
def test_no_draw_is_nan_at_the_edges(device, method, axes):
    grid = np.reshape(np.meshgrid(*axes), (len(axes), -1))
    draws = getattr(default_rng(2), method)(*grid, size=(20, grid.shape[1])).get()
    assert grid[:, np.isnan(draws).any(0)].T.tolist() == []


def test_counts_at_the_edges(device):
    rng = default_rng(3)
    assert rng.geometric([1, 5e-324]).tolist() == [1, 2**63 - 1]
    assert rng.logseries([0, 5e-324]).tolist() == rng.zipf([1e300, np.inf]).tolist() == [1, 1]
    assert rng.zipf(1 + 1e-15, 20).get().min() >= 1
    assert rng.hypergeometric([0, 5, 5, 0], [5, 0, 5, 0], [3, 3, 10, 0]).tolist() == [0, 3, 5, 0]


def test_vectors_have_their_means_and_covariances(device):
    rng, p = default_rng(4), [0.1, 0, 0.2, 0.3, 0.4]
    covariance = np.array([[2, -1], [-1, 1.0]])
    for draws, mean, spread in [
        (rng.dirichlet([1, 2, 0.5], DRAWS), (d := stats.dirichlet([1, 2, 0.5])).mean(), d.cov()),
        (rng.multinomial(20, p, DRAWS), (m := stats.multinomial(20, p)).mean(), m.cov()),
        (rng.multivariate_normal([1, -3], covariance, DRAWS), [1, -3], covariance),
    ]:
        scale = np.abs(spread).max()
        np.testing.assert_allclose(draws.get().mean(0), mean, atol=4.5 * (scale / DRAWS) ** 0.5)
        np.testing.assert_allclose(np.cov(draws.get().T), spread, atol=0.1 * scale)
    np.testing.assert_allclose(rng.dirichlet([5e-324, 5e-324, 5e-324], DRAWS).get().sum(1), 1)


def test_permuted_shuffles_each_line(device):
    host = np.tile(np.arange(20), (2, 1))
    first, second = got = default_rng(5).permuted(cw.asarray(host), axis=1).get()
    same(np.sort(got), host)
    assert first.tolist() != second.tolist()


def test_a_draw_is_made_beside_its_parameters(device):
    with cw.Device("cpu:1") as other:
        scale = cw.ones(3)
    assert default_rng(6).rayleigh(scale=scale).device == other


def test_cupys_looser_arguments(device):
    for low in (3, [3, 3]):
        same(cw.random.RandomState(7).uniform(low, 1, 2), default_rng(7).uniform(1, 3, 2).get())
    same(default_rng(7).integers(-1.2, 3.9, 8), default_rng(7).integers(-1, 3, 8).get())
    same(default_rng(7).normal(size=8, dtype="e"), default_rng(7).normal(size=8, dtype="f").get().astype("e"))


def test_bad_parameters_are_refused(device):
    rng = default_rng(8)
    for error, phrase, call in [
        (ValueError, "`scale`", lambda: rng.laplace(0, [1, -1])),
        (TypeError, "real", lambda: rng.gumbel(1j)),
        (ValueError, "broadcast", lambda: rng.pareto([1, 2], 3)),
        (ValueError, "`p`", lambda: rng.geometric(np.nan)),
        (ValueError, "`a`", lambda: rng.zipf(1)),
        (ValueError, "`mode`", lambda: rng.triangular(0, 2, 1)),
        (ValueError, "`nsample`", lambda: rng.hypergeometric(1, 1, 3)),
        (ValueError, "`nsample`", lambda: rng.hypergeometric(1, 1, np.nan)),
        (ValueError, "`nsample`", lambda: cw.random.hypergeometric(1, 1, 0)),
        (ValueError, "`pvals`", lambda: rng.multinomial(3, [0.7, 0.7, 0])),
        (ValueError, "`n`", lambda: rng.multinomial(-3, [1])),
        (ValueError, "`cov`", lambda: rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid="raise")),
    ]:
        with refused(error, phrase):
            call()


def test_the_shared_state_can_be_replaced_and_put_back(device):
    earlier, state = cw.random.get_random_state(), cw.random.RandomState()
    cw.random.seed(1)
    cw.random.set_random_state(state)
    state.seed(2)
    assert cw.random.get_random_state() is state
    same(cw.random.rand(4), default_rng(2).random(4).get())
    cw.random.set_random_state(earlier)
    same(cw.random.rand(4), default_rng(1).random(4).get())


def test_the_environment_seeds_the_shared_state():
    code = "print(cw.random.rand().item() == cw.random.default_rng(6).random().item())"
    assert output_of_code(code, CUPY_SEED=6) == "True"
