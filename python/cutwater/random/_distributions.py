"""The distributions that are composed of the engine's draws. They are computed in float64."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable
from typing import ParamSpec

import numpy as np

from .. import _core, errors, linalg
from .. import _namespace as xp
from .._base.arguments import array_of, arrays_of, cast, integers, one_of
from .._base.modules import warn
from .._base.types import FLOAT64, INT64, ArrayLike, Axes, DTypeLike, Varied
from .._core import Array
from ._draws import Draws

_Parameters = ParamSpec("_Parameters")
_Domain = tuple[str, Callable[[Varied], Varied]]

# Each says where a parameter is outside it.
_ANY: _Domain = ("a number", lambda x: False)
_POSITIVE: _Domain = ("above 0", lambda x: x <= 0)
_NOT_NEGATIVE: _Domain = ("0 or more", lambda x: x < 0)
_COUNT: _Domain = ("0 or more", lambda x: (x < 0) | (x != x))
_ABOVE_ONE: _Domain = ("above 1", lambda x: (x <= 1) | (x != x))
_CHANCE: _Domain = ("above 0 and at most 1", lambda x: (x <= 0) | (x > 1) | (x != x))
_BELOW_ONE: _Domain = ("from 0 up to, but not including, 1", lambda x: (x < 0) | (x >= 1) | (x != x))


def _refuse_if(name: str, is_wrong: Varied, need: str) -> None:
    if is_wrong.any() if isinstance(is_wrong, Array) else is_wrong:
        raise errors.ValueError(f"{name}: {need}.")


def _real(name: str, value: Varied) -> Varied:
    if value is None or isinstance(value, str) or xp.iscomplexobj(value):
        raise errors.TypeError(f"{name}: a parameter must be a real number, or an array of them.")
    return float(value) if isinstance(value, int | float | np.number) else cast(array_of(value), FLOAT64)


def _checked(name: str, size: Axes, **given: tuple[Varied, _Domain]) -> tuple[Varied, ...]:
    """The draw's shape, and then each parameter as a float or a float64 array. Checking an array waits."""
    values = [_real(name, value) for value, _ in given.values()]
    for value, (parameter, (_, (wording, is_outside))) in zip(values, given.items(), strict=True):
        _refuse_if(name, is_outside(value), f"`{parameter}` must be {wording}")
    shape = xp.broadcast_shapes(*map(xp.shape, values))
    if size is not None and xp.broadcast_shapes(shape, wanted := integers("`size`", size)) != wanted:
        raise errors.ValueError(f"{name}: parameters of shape {shape} do not broadcast to the size {wanted}.")
    return shape if size is None else wanted, *values


def _moderate(value: Varied) -> Varied:
    """Beyond these bounds a distribution is at its limit, and arithmetic on the parameter overflows."""
    return value.clip(1e-300, 1e300) if isinstance(value, Array) else min(max(value, 1e-300), 1e300)


def _beside_parameters(method: Callable[_Parameters, Array]) -> Callable[_Parameters, Array]:
    """Makes the device of the first Array argument current for the call."""

    @functools.wraps(method)
    def draw(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Array:
        arrays = [each for each in (*args, *kwargs.values()) if isinstance(each, Array)]
        with arrays[0].device if arrays else contextlib.nullcontext():
            return method(*args, **kwargs)

    return draw


def _as_counts(values: Array, dtype: DTypeLike) -> Array:
    return cast(cast(values, INT64), dtype)


class Generator(Draws):
    """A counter-based sequence of random numbers, with NumPy's distributions. Its draws fuse."""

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
        types = [np.dtype(np.uint64), *[FLOAT64] * len(parameters)]
        return _core.call_built_in(
            "sampling", name, (self.bit_generator.random_raw(shape), *parameters), types, result
        )

    @_beside_parameters
    def laplace(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Exponential on both sides of `loc`."""
        shape, centre, width = _checked("laplace", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        return cast(
            centre + width * xp.copysign(self.standard_exponential(shape), self.random(shape) - 0.5), dtype
        )

    @_beside_parameters
    def logistic(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """With the logistic function as its cumulative distribution."""
        shape, centre, width = _checked("logistic", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        u = self._inside(shape)
        return cast(centre + width * xp.log(u / (1 - u)), dtype)

    @_beside_parameters
    def gumbel(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Gumbel's distribution of extremes."""
        shape, centre, width = _checked("gumbel", size, loc=(loc, _ANY), scale=(scale, _NOT_NEGATIVE))
        return cast(centre - width * xp.log(-xp.log(self._inside(shape))), dtype)

    @_beside_parameters
    def rayleigh(self, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """The length of two normal draws."""
        shape, width = _checked("rayleigh", size, scale=(scale, _NOT_NEGATIVE))
        return cast(width * xp.sqrt(2 * self.standard_exponential(shape)), dtype)

    @_beside_parameters
    def weibull(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Weibull's, with the shape `a`."""
        shape, power = _checked("weibull", size, a=(a, _NOT_NEGATIVE))
        draws = self.standard_exponential(shape)
        return cast(xp.where(array_of(power, draws) == 0, 0, draws ** (1 / array_of(power, draws))), dtype)

    @_beside_parameters
    def pareto(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Pareto's of the second kind, with the shape `a`."""
        shape, power = _checked("pareto", size, a=(a, _POSITIVE))
        return cast(xp.expm1(self.standard_exponential(shape) / power), dtype)

    @_beside_parameters
    def power(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """From 0 to 1, with a density of `a * x ** (a - 1)`."""
        shape, power = _checked("power", size, a=(a, _POSITIVE))
        return cast(self.random(shape) ** (1 / power), dtype)

    def standard_cauchy(self, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Cauchy's, about 0."""
        return cast(xp.tan(math.pi * (self.random(size) - 0.5)), dtype)

    @_beside_parameters
    def standard_t(self, df: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Student's, with `df` degrees of freedom."""
        shape, degrees = _checked("standard_t", size, df=(df, _POSITIVE))
        return cast(self.standard_normal(shape) * xp.exp(self._log_mean_square(degrees, shape) / -2), dtype)

    def _log_gamma(self, power: Varied, shape: Axes) -> Varied:
        """The logarithm of a gamma draw, which does not underflow for a tiny `power`."""
        return xp.log(self.standard_gamma(power + 1, shape)) - self.standard_exponential(shape) / power

    def _log_mean_square(self, degrees: Varied, shape: Axes, extra: Varied = 0) -> Varied:
        """That of chi-square over `degrees`, where the first has twice `extra` degrees more."""
        half = _moderate(degrees / 2)
        divisor = xp.log(half) if isinstance(half, Array) else math.log(half)
        return self._log_gamma(_moderate(half + extra), shape) - divisor

    def _extra_degrees(self, shift: Varied, shape: Axes) -> Varied:
        """Half of those that make chi-square noncentral. Beyond int64, Poisson's counts are normal."""
        normal = self.standard_normal(shape)
        mean = array_of(shift / 2, normal)
        is_huge = ~(mean < 1e18)
        capped = xp.fmin(mean, 1e18) if isinstance(shift, Array) else min(1e18, shift / 2)
        return xp.where(is_huge, mean * (1 + normal / xp.sqrt(mean)), self.poisson(capped, shape))

    @_beside_parameters
    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Fisher's ratio of two variances."""
        shape, above, below = _checked("f", size, dfnum=(dfnum, _POSITIVE), dfden=(dfden, _POSITIVE))
        return cast(xp.exp(self._log_mean_square(above, shape) - self._log_mean_square(below, shape)), dtype)

    @_beside_parameters
    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """The sum of `df` squared normal draws, whose squared means add up to `nonc`."""
        shape, degrees, shift = _checked(
            "noncentral_chisquare", size, df=(df, _POSITIVE), nonc=(nonc, _NOT_NEGATIVE)
        )
        return cast(self.chisquare(degrees + 2 * self._extra_degrees(shift, shape)), dtype)

    @_beside_parameters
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
        numerator = self._log_mean_square(above, shape, self._extra_degrees(shift, shape))
        return cast(xp.exp(numerator - self._log_mean_square(below, shape)), dtype)

    @_beside_parameters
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
        rising = low + xp.sqrt(area) * (peak - low) ** 0.5
        falling = high - xp.sqrt(high - low - area) * (high - peak) ** 0.5
        return cast(xp.where(area <= peak - low, rising, falling), dtype)

    @_beside_parameters
    def wald(self, mean: ArrayLike, scale: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """The inverse Gaussian distribution."""
        shape, centre, width = _checked("wald", size, mean=(mean, _POSITIVE), scale=(scale, _POSITIVE))
        # Two values have this normal draw's square. They multiply to that of the mean.
        half, inverse = self.standard_normal(shape) ** 2 / width / 2, 1 / _moderate(centre)
        lesser = 1 / (inverse + half + xp.sqrt(half) * xp.sqrt(half + 2 * inverse))
        ratio = lesser * inverse
        return cast(xp.where(self.random(shape) * (1 + ratio) > 1, centre / ratio, lesser), dtype)

    @_beside_parameters
    def vonmises(self, mu: ArrayLike, kappa: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """An angle from -pi to pi, which a greater `kappa` keeps nearer to `mu`."""
        shape, centre, concentration = _checked("vonmises", size, mu=(mu, _ANY), kappa=(kappa, _NOT_NEGATIVE))
        return cast(
            (self._looping("vonmises", shape, FLOAT64, concentration) + centre + math.pi) % math.tau
            - math.pi,
            dtype,
        )

    @_beside_parameters
    def geometric(self, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """The trials up to the first success."""
        shape, chance = _checked("geometric", size, p=(p, _CHANCE))
        draws = self.standard_exponential(shape)
        return _as_counts(xp.maximum(xp.ceil(draws / -xp.log1p(-array_of(chance, draws))), 1), dtype)

    @_beside_parameters
    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int
    ) -> Array:
        """The failures before `n` successes."""
        shape, successes, chance = _checked("negative_binomial", size, n=(n, _POSITIVE), p=(p, _CHANCE))
        return self.poisson(self.gamma(successes, (1 - chance) / chance, shape), dtype=dtype)

    @_beside_parameters
    def logseries(self, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Counts from 1, with probabilities in proportion to `p ** k / k`."""
        shape, chance = _checked("logseries", size, p=(p, _BELOW_ONE))
        u = self._inside(shape)
        ratio = -xp.expm1(self._inside(shape) * xp.log1p(-array_of(chance, u)))
        return _as_counts(1 + xp.floor(xp.log(u) / xp.log(ratio)), dtype)

    @_beside_parameters
    def zipf(self, a: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Counts from 1, with probabilities in proportion to `k ** -a`."""
        shape, power = _checked("zipf", size, a=(a, _ABOVE_ONE))
        return cast(self._looping("zipf", shape, INT64, power), dtype)

    @_beside_parameters
    def hypergeometric(
        self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Axes = None, dtype: DTypeLike = int
    ) -> Array:
        """The good items among `nsample` that are drawn without replacement."""
        shape, good, bad, drawn = _checked(
            "hypergeometric",
            size,
            ngood=(ngood, _COUNT),
            nbad=(nbad, _COUNT),
            nsample=(nsample, _COUNT),
        )
        _refuse_if(
            "hypergeometric",
            (drawn > good + bad) | (good + bad > 2e9),
            "`nsample` must be at most the items, and they at most 2e9",
        )
        return cast(self._looping("hypergeometric", shape, INT64, good // 1, bad // 1, drawn // 1), dtype)

    @_beside_parameters
    def dirichlet(self, alpha: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Shares that add up to 1, along a last axis."""
        _, weights = _checked("dirichlet", None, alpha=(xp.atleast_1d(alpha), _POSITIVE))
        shape = (*(() if size is None else integers("`size`", size)), *weights.shape)
        logs = self._log_gamma(_moderate(weights), shape)
        shares = xp.exp(logs - logs.max(-1, keepdims=True))
        return cast(shares / shares.sum(-1, keepdims=True), dtype)

    @_beside_parameters
    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Axes = None) -> Array:
        """The count of each outcome in `n` trials, along a last axis. The last has the remaining chance."""
        trials, chances = arrays_of([n, pvals])
        _checked("multinomial", None, n=(n, _COUNT))
        chances = cast(chances, FLOAT64)
        if chances.ndim == 0 or chances.shape[-1] == 0:
            raise errors.ValueError("multinomial: `pvals` must have at least one outcome, along a last axis.")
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

    @_beside_parameters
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
            warn("The covariance is not symmetric and positive semidefinite.", RuntimeWarning)
        draws = self.standard_normal((*(() if size is None else integers("`size`", size)), centre.size))
        return cast(centre + draws @ factor.T, dtype)

    @_beside_parameters
    def permuted(self, x: ArrayLike, *, axis: int | None = None) -> Array:
        """A copy with each line along the axis shuffled by itself, or with all elements shuffled."""
        array = array_of(x)
        if axis is None:
            return self.permutation(array.reshape(-1)).reshape(array.shape)
        return xp.take_along_axis(array, xp.argsort(self.bit_generator.random_raw(array.shape), axis), axis)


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
        try:
            return self.integers(low, high, size, dtype)
        except errors.OverflowError as error:
            raise errors.ValueError(str(error)) from None

    def hypergeometric(
        self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Axes = None, dtype: DTypeLike = int
    ) -> Array:
        """As a Generator's, but it draws at least one item."""
        _checked("hypergeometric", None, nsample=(nsample, _POSITIVE))
        return super().hypergeometric(ngood, nbad, nsample, size, dtype)

    @_beside_parameters
    def uniform(
        self, low: Varied = 0.0, high: Varied = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Uniform between the bounds, which may come in either order."""
        low, high = _real("uniform", low), _real("uniform", high)
        if isinstance(low, Array) or isinstance(high, Array):
            return super().uniform(xp.minimum(low, high), xp.maximum(low, high), size, dtype)
        return (
            super().uniform(high, low, size, dtype) if low > high else super().uniform(low, high, size, dtype)
        )

    def random_integers(self, low: int, high: int | None = None, size: Axes = None) -> Array:
        """Uniform integers from `low` to `high`, both included. A lone bound is `high`, and the other 1."""
        return self.integers(*((1, low) if high is None else (low, high)), size, endpoint=True)

    def tomaxint(self, size: Axes = None) -> Array:
        """Uniform integers from 0 to the greatest of int64."""
        return self.integers(0, 2**63 - 1, size, endpoint=True)


Generator.__module__ = RandomState.__module__ = "cutwater.random"  # Pickles name them.
