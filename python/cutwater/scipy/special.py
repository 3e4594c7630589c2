"""Special functions, as ufuncs. They compute in float64, and give float32 for float32."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from .. import _core, errors
from .. import _namespace as xp
from .._base.arguments import array_of, cast
from .._base.modules import lacking
from .._base.types import FLOAT64, ArrayLike, Axes, Varied, inexact_type, is_complex
from .._core import Array, where

# fmt: off
__all__ = [
    "bdtr",
    "bdtrc",
    "beta",
    "betainc",
    "betaln",
    "binom",
    "boxcox",
    "boxcox1p",
    "cbrt",
    "chdtr",
    "chdtrc",
    "cosdg",
    "cosm1",
    "cotdg",
    "digamma",
    "ellipk",
    "ellipkm1",
    "entr",
    "erf",
    "erfc",
    "erfcinv",
    "erfcx",
    "erfinv",
    "exp1",
    "exp2",
    "exp10",
    "expit",
    "expm1",
    "exprel",
    "fdtr",
    "fdtrc",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammaln",
    "gammasgn",
    "gdtr",
    "gdtrc",
    "huber",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "inv_boxcox",
    "inv_boxcox1p",
    "j0",
    "j1",
    "k0",
    "k0e",
    "k1",
    "k1e",
    "kl_div",
    "log1p",
    "log_expit",
    "log_ndtr",
    "log_softmax",
    "loggamma",
    "logit",
    "logsumexp",
    "multigammaln",
    "nbdtr",
    "nbdtrc",
    "ndtr",
    "ndtri",
    "pdtr",
    "pdtrc",
    "poch",
    "polygamma",
    "pseudo_huber",
    "psi",
    "radian",
    "rel_entr",
    "rgamma",
    "round",
    "sinc",
    "sindg",
    "softmax",
    "stdtr",
    "tandg",
    "xlog1py",
    "xlogy",
    "y0",
    "y1",
    "yn",
    "zeta",
]
# fmt: on
__getattr__ = lacking(__name__)


def _kernel(name: str, *operands: Varied) -> Array:
    """A function of kernels/functions/special.cuh."""
    return _core.call_built_in("special", name, operands, [FLOAT64] * len(operands), FLOAT64)


def _function(
    name: str, doc: str, formula: Callable[..., Array] | None = None, takes_complex: bool = False
) -> xp.ufunc[Array]:
    """By default, it is the kernel of that name."""
    compute = formula or (lambda x: _kernel(name, x))
    pairs = list(zip("lLefdFD", "dddfdFD", strict=True))[: None if takes_complex else -2]
    loops = tuple(f"{given * compute.__code__.co_argcount}->{result}" for given, result in pairs)
    made = xp.ufunc(
        name,
        loops,
        doc,
        lambda *operands: compute(*(cast(each, _core.result_type(each, FLOAT64)) for each in operands)),
    )
    made.__module__ = __name__
    return made


def _nan_unless(condition: Array, values: Array) -> Array:
    return where(condition, values, math.nan)


def _log_ndtr(x: Array) -> Array:
    scaled = x / math.sqrt(2)
    return where(x < -1, xp.log(erfcx(-scaled) / 2) - scaled**2, xp.log1p(-erfc(scaled) / 2))


def _gammasgn(x: Array) -> Array:
    is_pole = (x < 0) & (x == xp.floor(x))
    return _nan_unless(~is_pole & (x == x), where(x < 0, 1 - 2 * (xp.floor(x) % 2), xp.copysign(1, x)))


def _rel_entr(x: Array, y: Array) -> Array:
    values = where((x > 0) & (y > 0), x * xp.log(x / y), where((x == 0) & (y >= 0), np.float64(0), math.inf))
    return _nan_unless((x == x) & (y == y), values)


def _logit(p: Array) -> Array:
    return where(abs(p - 0.5) < 0.2, 2 * xp.arctanh(2 * p - 1), xp.log(p / (1 - p)))


def _box_cox(logs: Array, power: Array) -> Array:
    return where(abs(power) < 1e-19, logs, xp.expm1(power * logs) / power)


def _box_cox_logs(y: Array, power: Array) -> Array:
    return where(power == 0, y, xp.log1p(power * y) / power)


def _incomplete_beta(a: Varied, b: Varied, x: Array, rest: Array) -> Array:
    """`rest` is `1 - x`, with its own digits."""
    return _kernel("incomplete_beta", a, b, x, rest)


def _beta_by_odds(a: Varied, b: Varied, odds: Array) -> Array:
    return _incomplete_beta(a, b, 1 / (1 + 1 / odds), 1 / (1 + odds))


def _binomial_tail(k: Array, n: Array, p: Array, is_upper: bool) -> Array:
    k = xp.floor(k)
    values = betainc(k + 1, n - k, p) if is_upper else _incomplete_beta(n - k, k + 1, 1 - p, p)
    values = where(k == n, float(not is_upper), where(k < 0, 1 if is_upper else math.nan, values))
    return _nan_unless((k <= n) & (p >= 0) & (p <= 1), values)


def _stdtr(df: Array, t: Array) -> Array:
    tail = _beta_by_odds(df / 2, 0.5, df / (t * t)) / 2
    return where(df == math.inf, ndtr(t), where(t < 0, tail, 1 - tail))


def _quotient(numerator: Array, denominator: Array) -> Array:
    """As in SciPy, each pole is positive."""
    return where(denominator == 0, math.inf, numerator / denominator)


erf = _function("erf", "The error function.", lambda x: xp.erf(x))
erfc = _function("erfc", "`1 - erf(x)`.")
erfcx = _function("erfcx", "`exp(x**2) * erfc(x)`.")
erfinv = _function("erfinv", "The inverse of `erf`.")
erfcinv = _function("erfcinv", "The inverse of `erfc`.")
ndtr = _function("ndtr", "The standard normal distribution function.")
ndtri = _function("ndtri", "The inverse of `ndtr`.")
log_ndtr = _function("log_ndtr", "The logarithm of `ndtr`.", _log_ndtr)

gamma = _function("gamma", "The gamma function.")
gammaln = _function("gammaln", "The logarithm of the magnitude of `gamma`.")
loggamma = _function("loggamma", "`gammaln` of numbers from 0 up.", lambda x: _nan_unless(x >= 0, gammaln(x)))
gammasgn = _function("gammasgn", "The sign of `gamma`.", _gammasgn)
rgamma = _function(
    "rgamma", "`1 / gamma(x)`.", lambda x: where((x <= 0) & (x == xp.floor(x)), 0, 1 / gamma(x))
)
psi = digamma = _function("digamma", "The derivative of `gammaln`.")
betaln = _function(
    "betaln", "The logarithm of the magnitude of `beta`.", lambda a, b: _kernel("betaln", a, b)
)
beta = _function("beta", "The beta function.", lambda a, b: _kernel("beta", a, b))
binom = _function("binom", "The binomial coefficient, of any reals.", lambda n, k: _kernel("binom", n, k))
poch = _function(
    "poch", "The rising factorial, `gamma(z + m) / gamma(z)`.", lambda z, m: _kernel("poch", z, m)
)
gammainc = _function(
    "gammainc",
    "The regularized lower incomplete gamma function.",
    lambda a, x: _kernel("incomplete_gamma", a, x, 0),
)
gammaincc = _function("gammaincc", "`1 - gammainc(a, x)`.", lambda a, x: _kernel("incomplete_gamma", a, x, 1))
betainc = _function(
    "betainc",
    "The regularized incomplete beta function.",
    lambda a, b, x: _incomplete_beta(a, b, x, 1 - x),
)
_hurwitz = _function("zeta", "Hurwitz's zeta function.", lambda s, q: _kernel("hurwitz_zeta", s, q))
_riemann = _function("zeta", "Riemann's zeta function.", lambda s: _kernel("riemann_zeta", s))

j0 = _function("j0", "The Bessel function of the first kind and order 0.")
j1 = _function("j1", "The Bessel function of the first kind and order 1.")
y0 = _function("y0", "The Bessel function of the second kind and order 0.")
y1 = _function("y1", "The Bessel function of the second kind and order 1.")
yn = _function(
    "yn", "The Bessel function of the second kind and a whole order.", lambda n, x: _kernel("yn", n, x)
)
i0 = _function("i0", "The modified Bessel function of the first kind and order 0.")
i1 = _function("i1", "The modified Bessel function of the first kind and order 1.")
i0e = _function("i0e", "`exp(-abs(x)) * i0(x)`.", lambda x: _kernel("scaled_bessel_i", 0, x))
i1e = _function("i1e", "`exp(-abs(x)) * i1(x)`.", lambda x: _kernel("scaled_bessel_i", 1, x))
k0e = _function("k0e", "`exp(x) * k0(x)`.", lambda x: _kernel("scaled_bessel_k", 0, x))
k1e = _function("k1e", "`exp(x) * k1(x)`.", lambda x: _kernel("scaled_bessel_k", 1, x))
k0 = _function(
    "k0", "The modified Bessel function of the second kind and order 0.", lambda x: k0e(x) * xp.exp(-x)
)
k1 = _function(
    "k1", "The modified Bessel function of the second kind and order 1.", lambda x: k1e(x) * xp.exp(-x)
)
exp1 = _function("exp1", "The exponential integral E1.")
ellipkm1 = _function("ellipkm1", "`ellipk(1 - p)`.")
ellipk = _function("ellipk", "The complete elliptic integral of the first kind.", lambda m: ellipkm1(1 - m))

chdtr = _function("chdtr", "The chi-square distribution function.", lambda v, x: gammainc(v / 2, x / 2))
chdtrc = _function("chdtrc", "`1 - chdtr(v, x)`.", lambda v, x: gammaincc(v / 2, x / 2))
gdtr = _function(
    "gdtr", "The gamma distribution function, with the rate `a`.", lambda a, b, x: gammainc(b, a * x)
)
gdtrc = _function("gdtrc", "`1 - gdtr(a, b, x)`.", lambda a, b, x: gammaincc(b, a * x))
pdtr = _function(
    "pdtr",
    "The Poisson distribution function.",
    lambda k, m: _nan_unless(k >= 0, gammaincc(xp.floor(k) + 1, m)),
)
pdtrc = _function(
    "pdtrc", "`1 - pdtr(k, m)`.", lambda k, m: _nan_unless(k >= 0, gammainc(xp.floor(k) + 1, m))
)
bdtr = _function(
    "bdtr", "The binomial distribution function.", lambda k, n, p: _binomial_tail(k, n, p, False)
)
bdtrc = _function("bdtrc", "`1 - bdtr(k, n, p)`.", lambda k, n, p: _binomial_tail(k, n, p, True))
nbdtr = _function(
    "nbdtr", "The negative binomial distribution function.", lambda k, n, p: betainc(n, xp.floor(k) + 1, p)
)
nbdtrc = _function(
    "nbdtrc", "`1 - nbdtr(k, n, p)`.", lambda k, n, p: _incomplete_beta(xp.floor(k) + 1, n, 1 - p, p)
)
fdtr = _function(
    "fdtr", "Fisher's distribution function.", lambda m, n, x: _beta_by_odds(m / 2, n / 2, m * x / n)
)
fdtrc = _function("fdtrc", "`1 - fdtr(m, n, x)`.", lambda m, n, x: _beta_by_odds(n / 2, m / 2, n / (m * x)))
stdtr = _function("stdtr", "Student's distribution function.", _stdtr)

expit = _function("expit", "The logistic function.", lambda x: 1 / (1 + xp.exp(-x)))
logit = _function("logit", "The inverse of `expit`.", _logit)
log_expit = _function(
    "log_expit", "The logarithm of `expit`.", lambda x: xp.minimum(x, 0) - xp.log1p(xp.exp(-abs(x)))
)
xlogy = _function(
    "xlogy",
    "`x * log(y)`, which is 0 for `x == 0`.",
    lambda x, y: where((x == 0) & (y == y), 0, x * xp.log(y)),
    True,
)
xlog1py = _function(
    "xlog1py",
    "`x * log1p(y)`, which is 0 for `x == 0`.",
    lambda x, y: where((x == 0) & (y == y), 0, x * xp.log1p(y)),
    True,
)
entr = _function("entr", "`-x * log(x)`.", lambda x: where(x < 0, -math.inf, 0 - xlogy(x, x)))
rel_entr = _function("rel_entr", "`x * log(x / y)`.", _rel_entr)
kl_div = _function("kl_div", "`rel_entr(x, y) - x + y`.", lambda x, y: _rel_entr(x, y) - x + y)
huber = _function(
    "huber",
    "Huber's loss.",
    lambda d, r: where(d < 0, math.inf, where(abs(r) <= d, r * r / 2, d * (abs(r) - d / 2))),
)
pseudo_huber = _function(
    "pseudo_huber",
    "A smooth form of `huber`.",
    lambda d, r: where(
        d < 0, math.inf, where((d == 0) | (r == 0), 0, d * d * xp.expm1(xp.log1p((r / d) ** 2) / 2))
    ),
)
boxcox = _function("boxcox", "Box and Cox's transformation.", lambda x, power: _box_cox(xp.log(x), power))
boxcox1p = _function("boxcox1p", "`boxcox` of `1 + x`.", lambda x, power: _box_cox(xp.log1p(x), power))
inv_boxcox = _function(
    "inv_boxcox", "The inverse of `boxcox`.", lambda y, power: xp.exp(_box_cox_logs(y, power))
)
inv_boxcox1p = _function(
    "inv_boxcox1p", "The inverse of `boxcox1p`.", lambda y, power: xp.expm1(_box_cox_logs(y, power))
)

cbrt = _function("cbrt", "The cube root.", lambda x: xp.cbrt(x))
exp2 = _function("exp2", "2 to the power `x`.", lambda x: 2**x)
exp10 = _function("exp10", "10 to the power `x`.", lambda x: 10**x)
expm1 = _function("expm1", "`exp(x) - 1`.", lambda x: xp.expm1(x), True)
log1p = _function("log1p", "`log(1 + x)`.", lambda x: xp.log1p(x), True)
cosm1 = _function("cosm1", "`cos(x) - 1`.", lambda x: -2 * xp.sin(x / 2) ** 2)
exprel = _function(
    "exprel", "`(exp(x) - 1) / x`.", lambda x: where(x == 0, 1, where(x == math.inf, x, xp.expm1(x) / x))
)
round = _function("round", "The nearest whole number.", lambda x: xp.rint(x))
radian = _function(
    "radian", "Degrees, minutes and seconds as radians.", lambda d, m, s: xp.deg2rad(d + m / 60 + s / 3600)
)
sindg = _function("sindg", "The sine of degrees.", lambda x: _kernel("sinpi", xp.fmod(x, 360) / 180))
cosdg = _function("cosdg", "The cosine of degrees.", lambda x: _kernel("cospi", xp.fmod(x, 360) / 180))
tandg = _function("tandg", "The tangent of degrees.", lambda x: _quotient(sindg(x), cosdg(x)))
cotdg = _function("cotdg", "The cotangent of degrees.", lambda x: _quotient(cosdg(x), sindg(x)))
sinc = xp.sinc


def zeta(x: Varied, q: Varied = None, out: Array | None = None) -> Array:
    """Hurwitz's zeta function, for `x` above 1; or without `q`, Riemann's."""
    return _riemann(x, out=out) if q is None else _hurwitz(x, q, out=out)


def polygamma(n: Varied, x: Varied) -> Array:
    """The derivative of order `n` of `digamma`."""
    points = cast(array_of(x), FLOAT64)
    order = cast(array_of(n, points), FLOAT64)
    return where(
        order == 0, digamma(points), (2 * (order % 2) - 1) * gamma(order + 1) * zeta(order + 1, points)
    )


def multigammaln(a: ArrayLike, d: int) -> Array:
    """The logarithm of the multivariate gamma function of dimension `d`. Waits."""
    points = array_of(a)
    if d != int(d) or (points <= (d - 1) / 2).any():
        raise errors.ValueError(
            f"multigammaln: `d` must be whole, and each `a` above (d - 1) / 2, got d = {d}."
        )
    return d * (d - 1) / 4 * math.log(math.pi) + gammaln(
        points[..., None] - xp.arange(d, device=points.device) / 2
    ).sum(-1)


def _floating(x: ArrayLike) -> Array:
    array = array_of(x)
    return cast(array, inexact_type(array.dtype))


def softmax(x: ArrayLike, axis: Axes = None) -> Array:
    """`exp(x)`, scaled to add up to 1 over the axes."""
    array = _floating(x)
    powers = xp.exp(array - array.real.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def log_softmax(x: ArrayLike, axis: Axes = None) -> Array:
    """The logarithm of `softmax`."""
    array = _floating(x)
    top = array.real.max(axis, keepdims=True)
    shifted = array - where(xp.isfinite(top), top, 0)
    return shifted - xp.log(xp.exp(shifted).sum(axis, keepdims=True))


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Varied:
    """`log(sum(b * exp(a)))` without overflow. With `return_sign`, that of its magnitude, and the sign."""
    array = _floating(a)
    if b is not None:
        array, factors = xp.broadcast_arrays(array, b)
        array = where(factors == 0, -math.inf, array)
    top = array.real.max(axis, keepdims=True, initial=None if array.size else -math.inf)
    top = where(xp.isfinite(top), top, 0)
    terms = xp.exp(array - top)
    total = (terms if b is None else terms * factors).sum(axis, keepdims=keepdims)
    logs = xp.log(abs(total) if return_sign else total) + top.reshape(total.shape)
    return (logs, total / abs(total) if is_complex(total) else xp.sign(total)) if return_sign else logs
