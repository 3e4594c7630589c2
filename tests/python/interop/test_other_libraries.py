"""Code that others wrote for the Array API standard gives NumPy's results on our arrays."""

import numpy as np
import pytest

import cutwater as cw

RANDOM = np.random.default_rng(0)
LABELS = np.arange(24) % 3
SAMPLES = RANDOM.normal(size=(24, 4)) + LABELS[:, None] * [2, -1, 0, 1]
TARGETS = SAMPLES @ [1, -2, 3, 0.5] + RANDOM.normal(size=24)


def agrees_with_numpy(compute, *inputs):
    """`compute` gives an array or a tuple of them, which must stay on the device."""
    got, expected = compute(*map(cw.asarray, inputs)), compute(*inputs)
    if not isinstance(expected, tuple):
        got, expected = [got], [expected]
    for ours, theirs in zip(got, expected, strict=True):
        assert ours.device == cw.Device.current()
        np.testing.assert_allclose(ours.numpy(), theirs, rtol=1e-9, atol=1e-11, strict=True)


@pytest.fixture
def sklearn():
    module = pytest.importorskip("sklearn")
    with module.config_context(array_api_dispatch=True):
        yield module


def test_scikit_learn_finds_principal_components(device, sklearn):
    def compute(samples):
        model = sklearn.decomposition.PCA(2, svd_solver="full").fit(samples)
        return model.components_, model.explained_variance_, model.inverse_transform(model.transform(samples))

    agrees_with_numpy(compute, SAMPLES)


def test_scikit_learn_fits_a_ridge_regression(device, sklearn):
    def compute(samples, targets):
        model = sklearn.linear_model.Ridge(0.5, solver="svd").fit(samples, targets)
        return model.coef_, model.predict(samples)

    agrees_with_numpy(compute, SAMPLES, TARGETS)


def test_scikit_learn_finds_linear_discriminants(device, sklearn):
    def compute(samples, labels):
        model = sklearn.discriminant_analysis.LinearDiscriminantAnalysis().fit(samples, labels)
        return model.coef_, model.predict(samples), model.predict_proba(samples)

    agrees_with_numpy(compute, SAMPLES, LABELS)


SCIPY = {
    "logsumexp": lambda scipy, x: scipy.special.logsumexp(x, axis=1),
    "softmax": lambda scipy, x: scipy.special.softmax(x, axis=1),
    "zscore": lambda scipy, x: scipy.stats.zscore(x, ddof=1),
    "fft": lambda scipy, x: (scipy.fft.fft(x), scipy.fft.irfftn(scipy.fft.rfftn(x))),
}


@pytest.mark.parametrize("call", SCIPY.values(), ids=SCIPY)
def test_scipy_computes_on_the_device(device, call):
    scipy = pytest.importorskip("scipy", "1.16" if call is SCIPY["softmax"] else None)
    agrees_with_numpy(lambda x: call(scipy, x), SAMPLES)


@pytest.mark.parametrize("name", ["einops", "einops.array_api"])
def test_einops_rearranges_and_reduces(device, name):
    einops = pytest.importorskip(name)
    agrees_with_numpy(lambda x: einops.rearrange(x, "(a b) c -> b (c a)", a=2), SAMPLES)
    agrees_with_numpy(lambda x: einops.reduce(x, "(a b) c -> c a", "max", a=2), SAMPLES)
