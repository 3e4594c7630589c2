"""The distributions that are composed of the engine's draws. They are computed in float64."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable

import numpy as np

from .. import _core, errors, linalg
from .. import _namespace as xp
from .._base.arguments import array_of, arrays_of, cast, integers, one_of
from .._base.types import FLOAT64, INT64, ArrayLike, Axes, DTypeLike, Varied
from .._core import Array
from ._draws import Draws

_Domain = tuple[str, Callable[[Varied], Varied]]

# Each says where a parameter is outside it.
_ANY: _Domain = ("a number", lambda x: False)
_POSITIVE: _Domain = ("above 0", lambda x: x <= 0)
_NOT_NEGATIVE: _Domain = ("0 or more", lambda x: x < 0)
_ABOVE_ONE: _Domain = ("above 1", lambda x: (x <= 1) | (x != x))
_CHANCE: _Domain = ("above 0 and at most 1", lambda x: (x <= 0) | (x > 1) | (x != x))
_BELOW_ONE: _Domain = ("from 0 up to, but not including, 1", lambda x: (x < 0) | (x >= 1) | (x != x))


def _refuse_if(name: str, is_wrong: Varied, need: str) -> None:
    if is_wrong.any() if isinstance(is_wrong, Array) else is_wrong:
        raise errors.ValueError(f"{name}: {need}.")


def _checked(name: str, size: Axes, **given: tuple[Varied, _Domain]) -> tuple[Varied, ...]:
    """The draw's shape, and then each parameter as a float or a float64 array. Checking an array waits."""
    values = [value for value, _ in given.values()]
    beside = next((value for value in values if isinstance(value, Array)), None)
    values = [
        float(value) if np.isscalar(value) else cast(array_of(value, beside), FLOAT64) for value in values
    ]  # type: ignore[arg-type]
    for value, (parameter, (_, (wording, is_outside))) in zip(values, given.items(), strict=True):
        _refuse_if(name, is_outside(value), f"`{parameter}` must be {wording}")
    shape = xp.broadcast_shapes(*map(xp.shape, values))
    if size is not None and xp.broadcast_shapes(shape, wanted := integers("`size`", size)) != wanted:
        raise errors.ValueError(f"{name}: parameters of shape {shape} do not broadcast to the size {wanted}.")
    return shape if size is None else wanted, *values


def _as_counts(values: Array, dtype: DTypeLike) -> Array:
    return cast(cast(values, INT64), dtype)


class Generator(Draws):
    """A counter-based sequence of random numbers, with NumPy's distributions. Its draws are deferred, and fuse."""

    def spawn(self, n_children: int) -> list[Generator]:
        """New generators, independent of this one and each other."""
        children = [Generator(0) for _ in range(n_children)]
        for child, engine in zip(children, self._engine.spawn(n_children), strict=True):
            child.__setstate__(engine.state)
        return children

    def _inside(self, shape: Axes) -> Array:
        """Uniform in (0, 1)."""
        return xp.maximum(self.random(shape), 2.0**-54)

    def _looping(self, name: str, shape: Axes, result: DTypeLike, *parameters: Varied) -> Array:
        """A function of kernels/functions/sampling.cuh."""
        types = [np.uint64, *[FLOAT64] * len(parameters)]
        return _core.call_built_in(
            "sampling", name, (self.bit_generator.random_raw(shape), *parameters), types, result
        )

    def laplace(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Exponential on both sides of `loc`."""
        shape, centre, width = _checked("laplace", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        return cast(
            centre + width * xp.copysign(self.standard_exponential(shape), self.random(shape) - 0.5), dtype
        )

    def logistic(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """With the logistic function as its cumulative distribution."""
        shape, centre, width = _checked("logistic", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        u = self._inside(shape)
        return cast(centre + width * xp.log(u / (1 - u)), dtype)

    def gumbel(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Gumbel's distribution of extremes."""
        shape, centre, width = _checked("gumbel", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        return cast(centre - width * xp.log(-xp.log(self._inside(shape))), dtype)

    def rayleigh(self, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """The length of two normal draws."""
        shape, width = _checked("rayleigh", size, scale=(scale, _NOT_NEGATIVE))
        return cast(width * xp.sqrt(2 * self.standard_exponential(shape)), dtype)

    def weibull(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Weibull's, with the shape `a`."""
        shape, power = _checked("weibull", size, a=(a, _NOT_NEGATIVE))
        draws = self.standard_exponential(shape)
        return cast(xp.where(array_of(power, draws) == 0, 0, draws ** (1 / array_of(power, draws))), dtype)

    def pareto(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Pareto's of the second kind, with the shape `a`."""
        shape, power = _checked("pareto", size, a=(a, _POSITIVE))
        return cast(xp.expm1(self.standard_exponential(shape) / power), dtype)

    def power(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """From 0 to 1, with a density of `a * x ** (a - 1)`."""
        shape, power = _checked("power", size, a=(a, _POSITIVE))
        return cast(self.random(shape) ** (1 / power), dtype)

    def standard_cauchy(self, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Cauchy's, about 0."""
        return cast(xp.tan(math.pi * (self.random(size) - 0.5)), dtype)

    def standard_t(self, df: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Student's, with `df` degrees of freedom."""
        shape, degrees = _checked("standard_t", size, df=(df, _POSITIVE))
        return cast(self.standard_normal(shape) / xp.sqrt(self._mean_square(degrees, shape)), dtype)

    def _mean_square(self, degrees: Varied, shape: Axes) -> Array:
        """Chi-square over its degrees of freedom, which is 1 for infinitely many."""
        draws = self.chisquare(degrees, shape)
        return xp.where(xp.isinf(draws), 1, draws / degrees)  # type: ignore[no-any-return]

    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Fisher's ratio of two variances."""
        shape, above, below = _checked("f", size, dfnum=(dfnum, _POSITIVE), dfden=(dfden, _POSITIVE))
        return cast(self._mean_square(above, shape) / self._mean_square(below, shape), dtype)

    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """The sum of `df` squared normal draws, whose squared means add up to `nonc`."""
        shape, degrees, shift = _checked(
            "noncentral_chisquare", size, df=(df, _POSITIVE), nonc=(nonc, _NOT_NEGATIVE)
        )
        return cast(self.chisquare(degrees + 2 * self.poisson(shift / 2, shape)), dtype)

    def noncentral_f(
        self, dfnum: ArrayLike, dfden: ArrayLike, nonc: ArrayLike, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """As `f`, with a noncentral numerator."""
        shape, above, below, shift = _checked(
            "noncentral_f",
            size,
            dfnum=(dfnum, _POSITIVE),
            dfden=(dfden, _POSITIVE),
            nonc=(nonc, _NOT_NEGATIVE),
        )
        return cast(
            self.noncentral_chisquare(above, shift, shape) / above / self._mean_square(below, shape), dtype
        )

    def triangular(
        self, left: ArrayLike, mode: ArrayLike, right: ArrayLike, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """With a density that rises from `left` to `mode`, and falls to `right`."""
        shape, low, peak, high = _checked(
            "triangular", size, left=(left, _ANY), mode=(mode, _ANY), right=(right, _ANY)
        )
        _refuse_if(
            "triangular",
            (low > peak) | (peak > high) | (low == high),
            "`mode` must lie from `left` to a greater `right`",
        )
        area = self.random(shape) * (high - low)
        rising, falling = (
            low + xp.sqrt(area * (peak - low)),
            high - xp.sqrt((high - low - area) * (high - peak)),
        )
        return cast(xp.where(area <= peak - low, rising, falling), dtype)

    def wald(self, mean: ArrayLike, scale: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """The inverse Gaussian distribution."""
        shape, centre, width = _checked("wald", size, mean=(mean, _POSITIVE), scale=(scale, _POSITIVE))
        half = centre * self.standard_normal(shape) ** 2 / (2 * width)
        ratio = 1 + half + xp.sqrt(half * (half + 2))
        return cast(
            xp.where(self.random(shape) * (1 + ratio) <= ratio, centre / ratio, centre * ratio), dtype
        )

    def vonmises(self, mu: ArrayLike, kappa: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """An angle from -pi to pi, which a greater `kappa` keeps nearer to `mu`."""
        shape, centre, concentration = _checked("vonmises", size, mu=(mu, _ANY), kappa=(kappa, _NOT_NEGATIVE))
        return cast(
            (self._looping("vonmises", shape, FLOAT64, concentration) + centre + math.pi) % math.tau
            - math.pi,
            dtype,
        )

    def geometric(self, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """The trials up to the first success."""
        shape, chance = _checked("geometric", size, p=(p, _CHANCE))
        draws = self.standard_exponential(shape)
        return _as_counts(xp.maximum(xp.ceil(draws / -xp.log1p(-array_of(chance, draws))), 1), dtype)

    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int
    ) -> Array:
        """The failures before `n` successes."""
        shape, successes, chance = _checked("negative_binomial", size, n=(n, _POSITIVE), p=(p, _CHANCE))
        return self.poisson(self.gamma(successes, (1 - chance) / chance, shape), dtype=dtype)

    def logseries(self, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Counts from 1, with probabilities in proportion to `p ** k / k`."""
        shape, chance = _checked("logseries", size, p=(p, _BELOW_ONE))
        u = self._inside(shape)
        ratio = -xp.expm1(self._inside(shape) * xp.log1p(-array_of(chance, u)))
        return _as_counts(1 + xp.floor(xp.log(u) / xp.log(ratio)), dtype)

    def zipf(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Counts from 1, with probabilities in proportion to `k ** -a`."""
        shape, power = _checked("zipf", size, a=(a, _ABOVE_ONE))
        return cast(self._looping("zipf", shape, INT64, power), dtype)

    def hypergeometric(
        self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Axes = None, dtype: DTypeLike = int
    ) -> Array:
        """The good items among `nsample` that are drawn without replacement."""
        shape, good, bad, drawn = _checked(
            "hypergeometric",
            size,
            ngood=(ngood, _NOT_NEGATIVE),
            nbad=(nbad, _NOT_NEGATIVE),
            nsample=(nsample, _NOT_NEGATIVE),
        )
        _refuse_if(
            "hypergeometric",
            (drawn > good + bad) | (good + bad > 2e9),
            "`nsample` must be at most the items, and they at most 2e9",
        )
        return cast(self._looping("hypergeometric", shape, INT64, good // 1, bad // 1, drawn // 1), dtype)

    def dirichlet(self, alpha: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Shares that add up to 1, along a last axis."""
        _, weights = _checked("dirichlet", None, alpha=(xp.atleast_1d(alpha), _POSITIVE))
        shape = (*(() if size is None else integers("`size`", size)), *weights.shape)
        # The logarithms of gamma draws, which do not underflow for tiny shapes.
        logs = xp.log(self.standard_gamma(weights + 1, shape)) - self.standard_exponential(shape) / weights
        shares = xp.exp(logs - logs.max(-1, keepdims=True))
        return cast(shares / shares.sum(-1, keepdims=True), dtype)

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Axes = None) -> Array:
        """How often each outcome occurs in `n` trials, along a last axis. The last takes the rest of the probability."""
        trials, chances = arrays_of([n, pvals])
        chances = cast(chances, FLOAT64)
        spare = 1 - chances[..., :-1].sum(-1, keepdims=True)
        _refuse_if(
            "multinomial",
            ~((chances >= 0) & (spare >= -1e-6)),
            "`pvals` must be 0 or more, and add up to at most 1",
        )
        shape = xp.broadcast_shapes(trials.shape, chances.shape[:-1], () if size is None else size)
        outcomes = chances.shape[-1]
        # The trials are shared between two halves of the outcomes, then between their halves, and so on.
        missing = (1 << (outcomes - 1).bit_length()) - outcomes
        levels = [
            xp.concatenate([chances[..., :-1], xp.maximum(spare, 0), xp.repeat(0 * spare, missing, -1)], -1)
        ]
        while levels[-1].shape[-1] > 1:
            levels.append(levels[-1][..., ::2] + levels[-1][..., 1::2])
        counts = xp.broadcast_to(cast(trials, INT64), shape)[..., None]
        for whole, halves in zip(levels[:0:-1], levels[-2::-1], strict=True):
            first = self.binomial(counts, xp.where(whole > 0, halves[..., ::2] / whole, 0))
            counts = xp.stack([first, counts - first], -1).reshape(*shape, halves.shape[-1])
        return counts[..., :outcomes].copy()

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Axes = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        method: str = "svd",
        dtype: DTypeLike = None,
    ) -> Array:
        """Normal vectors with this mean and covariance, along a last axis."""
        one_of("multivariate_normal: `check_valid`", check_valid, ("warn", "raise", "ignore"))
        one_of("multivariate_normal: `method`", method, ("svd", "eigh", "cholesky"))
        centre, covariance = (cast(each, FLOAT64) for each in arrays_of([mean, cov]))
        if centre.ndim != 1 or covariance.shape != centre.shape * 2:
            raise errors.ValueError(
                "multivariate_normal: `mean` must be a vector, and `cov` a square matrix of its length."
            )
        values, vectors = linalg.eigh(covariance)
        factor = vectors * xp.sqrt(xp.maximum(values, 0))
        if check_valid != "ignore" and not xp.allclose(factor @ factor.T, covariance, tol, tol):
            _refuse_if(
                "multivariate_normal",
                check_valid == "raise",
                "`cov` must be symmetric and positive semidefinite",
            )
            warnings.warn(
                "The covariance is not symmetric and positive semidefinite.", RuntimeWarning, stacklevel=2
            )
        with centre.device:
            draws = self.standard_normal((*(() if size is None else integers("`size`", size)), centre.size))
        return cast(centre + draws @ factor.T, dtype)

    def permuted(self, x: ArrayLike, *, axis: int | None = None) -> Array:
        """A copy with each line along the axis shuffled by itself, or with all elements shuffled."""
        array = array_of(x)
        if axis is None:
            return self.permutation(array.reshape(-1)).reshape(array.shape)
        with array.device:
            return xp.take_along_axis(
                array, xp.argsort(self.bit_generator.random_raw(array.shape), axis), axis
            )


class RandomState(Generator):
    """A Generator that also has the names of NumPy's older interface."""

    def __init__(self, seed: Varied = None, method: int | None = None) -> None:
        super().__init__(seed)

    def seed(self, seed: Varied = None) -> None:
        """Starts again from `seed`."""
        Draws.__init__(self, seed)

    def rand(self, *size: int, dtype: DTypeLike = None) -> Array:
        """Uniform in [0, 1), with one argument for each axis."""
        return self.random(size, dtype)

    def randn(self, *size: int, dtype: DTypeLike = None) -> Array:
        """Standard normal, with one argument for each axis."""
        return self.standard_normal(size, dtype)

    def random_sample(self, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Uniform in [0, 1)."""
        return self.random(size, dtype)

    def randint(self, low: Varied, high: Varied = None, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Uniform integers from `low`, short of `high`. A lone bound is `high`."""
        bounds = [
            int(each) if isinstance(each, float) and math.isfinite(each) else each for each in (low, high)
        ]
        try:
            return self.integers(bounds[0], bounds[1], size, dtype)
        except errors.OverflowError as error:
            raise errors.ValueError(str(error)) from None

    def random_integers(self, low: int, high: int | None = None, size: Axes = None) -> Array:
        """Uniform integers from `low` to `high`, both included. A lone bound is `high`, and the other 1."""
        return self.integers(*((1, low) if high is None else (low, high)), size, endpoint=True)

    def tomaxint(self, size: Axes = None) -> Array:
        """Uniform integers from 0 to the greatest of int64."""
        return self.integers(0, 2**63 - 1, size, endpoint=True)


Generator.__module__ = RandomState.__module__ = "cutwater.random"  # Pickles name them.
