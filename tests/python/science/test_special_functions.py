import itertools

import numpy as np
import pytest
import scipy.special

import cutwater as cw
from cutwater.scipy import special

from against_scipy import Call, each_of, noise, untested

inf, nan = np.inf, np.nan
REALS = [
    -inf,
    -200.5,
    -30.3,
    -3,
    -1,
    -0.7,
    -1e-9,
    0,
    1e-9,
    0.3,
    0.5,
    1,
    1.7,
    2,
    9.5,
    60.1,
    180,
    800,
    inf,
    nan,
]
FINITE = [-30.25, -3, -1, -0.75, 0, 2**-10, 0.25, 1, 2, 9.5, 60, 250.5, nan]
POSITIVE = [-1.5, 0, 1e-3, 0.5, 1, 2.5, 30, 400, inf, nan]
WHOLE = [-1, 0, 1, 4, 30]
SHARES = [-0.1, 0, 1e-9, 0.3, 0.5, 0.9, 1, 1.1, nan]

# Each function is tried at every combination of its arguments' values.
DOMAINS = {
    "erf erfc erfcx erfinv erfcinv ndtr ndtri log_ndtr expit logit log_expit entr": [REALS],
    "gamma gammaln loggamma gammasgn rgamma psi digamma exp1 ellipk ellipkm1": [REALS],
    "j0 j1 y0 y1 i0 i1 i0e i1e k0 k1 k0e k1e": [[each for each in REALS if not np.isinf(each)]],
    "cbrt exp2 exp10 expm1 log1p cosm1 exprel round sinc": [REALS],
    "sindg cosdg tandg cotdg": [[-270, -180, -90, -45, 0, 0.01, 30, 90, 180, 270, 360, 1000.5, nan]],
    "beta betaln binom poch": [[*FINITE[:-1], 2**30], [*FINITE[:-1], 100, -100]],
    "xlogy xlog1py rel_entr kl_div huber pseudo_huber boxcox boxcox1p inv_boxcox inv_boxcox1p": [FINITE] * 2,
    "gammainc gammaincc chdtr chdtrc pdtr pdtrc": [[*POSITIVE[:-2], 1e7], [*POSITIVE, 1e7 + 3000]],
    "stdtr": [[-1, 0, 0.5, 2.5, 30, 400, inf, nan], REALS],
    "zeta": [[0.5, 1, 1.001, 2, 3.5, 40], [-2.5, -1, 0, 0.01, 1, 7.5, 1e9]],
    "yn polygamma": [WHOLE[1:], [0.3, 1, 9.5, 60]],
    "betainc fdtr fdtrc": [POSITIVE[2:-2], POSITIVE[2:-2], SHARES],
    "gdtr gdtrc": [POSITIVE[2:-2], POSITIVE[2:-2], POSITIVE],
    "bdtr bdtrc nbdtr nbdtrc": [WHOLE, WHOLE[2:], SHARES],
    "radian": [WHOLE] * 3,
}
FUNCTIONS = {name: domain for names, domain in DOMAINS.items() for name in names.split()}

TABLE, WEIGHTS = 300 * noise(3, 4), noise(3, 4, seed=1)
CALLS = [
    Call("softmax", TABLE, axis=1),
    Call("log_softmax", TABLE),
    Call("logsumexp", TABLE, axis=0, keepdims=True),
    Call("logsumexp", TABLE / 300, 1, WEIGHTS, return_sign=True),
    Call("logsumexp", np.array([[-inf, -inf], [inf, 1], [0, -inf]]), 1),
    Call("multigammaln", np.array([2.5, 40]), 3),
    Call("zeta", np.array([-17.5, -7.5, -2, -1, -0.4, -1e-9, 0, 0.5, 1, 2, inf])),
    Call("gamma", np.array([0.5, 4], "float32")),
    Call("gamma", np.array([1, 50], "int32")),
    Call("xlogy", np.array([0, 2j]), np.array([0, 1 + 1j])),
]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_value_is_scipys_to_ten_digits(device, name):
    if name in ("chdtrc", "fdtr", "fdtrc"):
        pytest.importorskip(
            "scipy", "1.17"
        )  # In 1.15 they lose digits, or take arguments outside the domain.
    points = np.array(list(itertools.product(*FUNCTIONS[name])), "float64").T.copy()
    call = Call(name, *points)
    got, expected = call.on_ours("special").get(), call.on_scipy("special")
    is_wrong = ~np.isclose(got, expected, 1e-10, 1e-300, equal_nan=True)
    assert got.dtype == expected.dtype
    assert np.vstack([points, got, expected]).T[is_wrong].tolist() == []


@each_of(CALLS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("special")


def test_a_function_is_a_ufunc_that_broadcasts_into_out(device):
    out = cw.empty((2, 3))
    assert special.huber(cw.asarray([[1.0], [2.0]]), cw.arange(3.0), out=out) is out
    np.testing.assert_array_equal(out.get(), scipy.special.huber([[1.0], [2.0]], np.arange(3.0)))


def test_narrow_integers_give_float64_whatever_scipys_version_does(device):
    got = special.gamma(cw.asarray([1, 50], "uint8")).get()
    np.testing.assert_allclose(got, scipy.special.gamma([1.0, 50.0]), 1e-13, strict=True)


def test_every_function_is_tried():
    assert untested(special, FUNCTIONS, CALLS) == set()
