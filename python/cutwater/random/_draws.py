"""The sequence of bits, and the draws that the engine makes from it."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from .. import _core, errors
from .. import _namespace as xp
from .._base.arguments import array_of, axis_of, cast, expect_array, integers
from .._base.types import FLOAT64, ArrayLike, Axes, DTypeLike, Varied
from .._core import Array


def _words_of(seed: Varied) -> list[int]:
    if hasattr(seed, "generate_state"):
        seed = seed.generate_state(2, "uint64")
    if isinstance(seed, Array | np.ndarray):
        seed = seed.reshape(-1).tolist()
    words = []
    for item in seed if isinstance(seed, list | tuple) else [seed]:
        if not hasattr(item, "__index__"):
            raise errors.TypeError(
                f"A seed is an integer or a sequence of integers, got a {type(item).__name__}."
            )
        if (number := operator.index(item)) < 0:
            raise errors.ValueError("A seed cannot be negative.")
        words += [number >> shift & (2**64 - 1) for shift in range(0, max(number.bit_length(), 1), 64)]
    return words


class BitGenerator:
    """A counter-based sequence of random bits. Under each of CuPy's names it is Philox4x32-10."""

    def __init__(self, seed: Varied = None, *, size: int = -1) -> None:
        self._engine = _core.Philox() if seed is None else _core.Philox(_words_of(seed))

    def __getstate__(self) -> tuple[int, int, int]:
        return self._engine.state

    def __setstate__(self, state: tuple[int, int, int]) -> None:
        self._engine = _core.Philox([0])
        self._engine.state = state

    def random_raw(self, size: Axes = None) -> Array:
        """Uniform draws of 64 bits."""
        return self._engine.integers(0, 2**64 - 1, size, np.uint64, True)


class Draws:
    """The part of a Generator that is not composed of other draws."""

    def __init__(self, seed: Varied = None) -> None:
        if isinstance(seed, Draws):
            self.__setstate__(seed.__getstate__())
        else:
            self.bit_generator = seed

    @property
    def bit_generator(self) -> BitGenerator:
        """Its sequence of bits, which may be replaced by another or by a seed."""
        return self._bits

    @bit_generator.setter
    def bit_generator(self, source: Varied) -> None:
        self._bits = source if isinstance(source, BitGenerator) else BitGenerator(source)
        self._engine = self._bits._engine

    def __getstate__(self) -> tuple[int, int, int]:
        """The key, the position and the number of children. Pickles hold these, so they must stay."""
        return self._engine.state

    def __setstate__(self, state: tuple[int, int, int]) -> None:
        bits = BitGenerator(0)
        bits.__setstate__(state)
        self.bit_generator = bits

    def _real(
        self,
        draw: Callable[..., Array],
        *parameters: Varied,
        size: Axes,
        dtype: DTypeLike,
        out: Array | None = None,
    ) -> Array:
        wanted = FLOAT64 if dtype is None else _core.dtype(dtype)
        if any(each is None for each in parameters):
            raise errors.TypeError("A distribution's parameter cannot be None. Give a number or an array.")
        if out is None:
            # As in CuPy, these two refuse float16. Rounding would take a uniform draw to 1.
            is_half = wanted == np.float16 and draw.__name__ not in ("random", "standard_normal")
            return cast(draw(*parameters, size, np.float32 if is_half else wanted), wanted)
        expect_array("`out`", out)
        if size is not None and integers("`size`", size) != out.shape:
            raise errors.ValueError("`size` differs from the shape of `out`. Give only `out`.")
        if dtype is not None and wanted != out.dtype:
            raise errors.TypeError(
                f"The draw is of {wanted}, but `out` holds {out.dtype}. Give that `dtype`."
            )
        with out.device:
            out[...] = draw(*parameters, out.shape, out.dtype)
        return out

    def random(self, size: Axes = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
        """Uniform in [0, 1)."""
        return self._real(self._engine.random, size=size, dtype=dtype, out=out)

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Uniform from `low` to `high`."""
        return self._real(self._engine.uniform, low, high, size=size, dtype=dtype)

    def integers(
        self,
        low: Varied,
        high: Varied = None,
        size: Axes = None,
        dtype: DTypeLike = None,
        endpoint: bool = False,
    ) -> Array:
        """Uniform integers from `low`, short of `high` unless `endpoint`. A lone bound is `high`."""
        if high is None:
            low, high = 0, low
        low, high = _truncated(low), _truncated(high)
        if not endpoint and type(high) is int and high == 2**64:  # The one bound that 64 bits do not hold.
            high, endpoint = high - 1, True
        return self._engine.integers(low, high, size, np.int64 if dtype is None else dtype, bool(endpoint))

    def standard_normal(self, size: Axes = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
        """Normal, with mean 0 and standard deviation 1."""
        return self._real(self._engine.standard_normal, size=size, dtype=dtype, out=out)

    def normal(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Normal, with mean `loc` and standard deviation `scale`."""
        return self._real(self._engine.normal, loc, scale, size=size, dtype=dtype)

    def lognormal(
        self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """The exponential of a normal draw."""
        return self._real(self._engine.lognormal, mean, sigma, size=size, dtype=dtype)

    def standard_exponential(
        self, size: Axes = None, dtype: DTypeLike = None, method: str = "zig", out: Array | None = None
    ) -> Array:
        """Exponential, with mean 1. `method` has no effect."""
        return self._real(self._engine.standard_exponential, size=size, dtype=dtype, out=out)

    def exponential(self, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Exponential, with mean `scale`."""
        return self._real(self._engine.exponential, scale, size=size, dtype=dtype)

    def standard_gamma(
        self, shape: ArrayLike, size: Axes = None, dtype: DTypeLike = None, out: Array | None = None
    ) -> Array:
        """Gamma, with scale 1."""
        return self._real(self._engine.standard_gamma, shape, size=size, dtype=dtype, out=out)

    def gamma(
        self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = None
    ) -> Array:
        """Gamma, with mean `shape * scale`."""
        return self._real(self._engine.gamma, shape, scale, size=size, dtype=dtype)

    def beta(self, a: ArrayLike, b: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Beta, with mean `a / (a + b)`."""
        return self._real(self._engine.beta, a, b, size=size, dtype=dtype)

    def chisquare(self, df: ArrayLike, size: Axes = None, dtype: DTypeLike = None) -> Array:
        """Chi-square, with `df` degrees of freedom."""
        return self._real(self._engine.chisquare, df, size=size, dtype=dtype)

    def poisson(self, lam: ArrayLike = 1.0, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Poisson counts, with mean `lam`."""
        return self._engine.poisson(lam, size).astype(dtype, copy=False)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Axes = None, dtype: DTypeLike = int) -> Array:
        """Successes in `n` trials, each of probability `p`."""
        return self._engine.binomial(n, p, size).astype(dtype, copy=False)

    def bytes(self, length: int) -> bytes:
        """Waits, and gives random bytes."""
        return self.integers(256, size=length, dtype=np.uint8).tobytes()

    def choice(
        self,
        a: ArrayLike,
        size: Axes = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """Picks among the slices of `a`, or the numbers below it. The order is always random."""
        shape = () if size is None else size
        beside = a if isinstance(a, Array) else p if isinstance(p, Array) else None
        chances = None if p is None else array_of(p, beside)
        if xp.ndim(a) == 0:
            return self._engine.choice(_count_of("choice", a), shape, bool(replace), chances)
        items = array_of(a, beside)
        with items.device:
            length = items.shape[axis_of("choice", axis, items.ndim)]
            return xp.take(items, self._engine.choice(length, shape, bool(replace), chances), axis)

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """The slices of `x`, or the numbers below it, in a random order."""
        if xp.ndim(x) == 0:
            return self._engine.permutation(_count_of("permutation", x))
        items = array_of(x)
        with items.device:
            return xp.take(
                items, self._engine.permutation(items.shape[axis_of("permutation", axis, items.ndim)]), axis
            )

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Permutes the slices of `x` in place."""
        if expect_array("shuffle", x).ndim == 0:
            raise errors.TypeError("shuffle: a 0-d array has no axis to shuffle along.")
        x[...] = self.permutation(x, axis)


def _truncated(bound: Varied) -> Varied:
    """NumPy drops a bound's fraction."""
    return int(bound) if isinstance(bound, float | np.floating) and np.isfinite(bound) else bound


def _count_of(name: str, given: Varied) -> int:
    try:
        count = operator.index(given)
    except TypeError:
        raise errors.ValueError(
            f"{name}: a lone number must be a count of items. Give an integer, or an array with an axis."
        ) from None
    if count >> 63 > 0:
        raise errors.OverflowError(
            f"{name}: the number of items does not fit int64. Draw with `integers` instead."
        )
    return count
