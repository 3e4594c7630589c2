"""Test signals."""

from __future__ import annotations

import math

from ... import _namespace as xp
from ... import errors
from ..._base.arguments import array_of, cast, one_of
from ..._base.types import FLOAT64, ArrayLike, Varied
from ..._core import Array, where

_SWEEPS = {
    **dict.fromkeys(("linear", "lin", "li"), "linear"),
    **dict.fromkeys(("quadratic", "quad", "q"), "quadratic"),
    **dict.fromkeys(("logarithmic", "log", "lo"), "logarithmic"),
    **dict.fromkeys(("hyperbolic", "hyp"), "hyperbolic"),
}


def sawtooth(t: ArrayLike, width: Varied = 1.0) -> Array:
    """With a period of 2 pi, it rises from -1 to 1 for the share `width` of that, and falls for the rest."""
    share = cast(array_of(t), FLOAT64) % math.tau / math.tau
    values = where(share < width, 2 * share / width - 1, (width + 1 - 2 * share) / (1 - width))
    return where(array_of((width < 0) | (width > 1), values), math.nan, values)


def square(t: ArrayLike, duty: Varied = 0.5) -> Array:
    """With a period of 2 pi, it is 1 for the share `duty` of that, and -1 for the rest."""
    values = where(array_of(t) % math.tau < duty * math.tau, 1.0, -1.0)
    return where(array_of((duty < 0) | (duty > 1), values), math.nan, values)


def chirp(
    t: ArrayLike,
    f0: float,
    t1: float,
    f1: float,
    method: str = "linear",
    phi: float = 0,
    vertex_zero: bool = True,
) -> Array:
    """A cosine whose frequency goes from `f0` at time 0 to `f1` at `t1`, from a phase of `phi` degrees."""
    one_of("chirp: `method`", method, _SWEEPS)
    times, method = array_of(t), _SWEEPS[method]
    if f0 * f1 <= 0 and method in ("logarithmic", "hyperbolic"):
        raise errors.ValueError(
            f"chirp: for the method {method!r}, `f0` and `f1` need one sign, and cannot be zero."
        )
    if method == "linear" or f0 == f1:
        cycles = f0 * times + (f1 - f0) / (2 * t1) * times**2
    elif method == "quadratic":
        rate = (f1 - f0) / (3 * t1**2)
        cycles = (
            f0 * times + rate * times**3 if vertex_zero else f1 * times + rate * ((t1 - times) ** 3 - t1**3)
        )
    elif method == "logarithmic":
        cycles = f0 * t1 / math.log(f1 / f0) * ((f1 / f0) ** (times / t1) - 1)
    else:
        pole = f1 * t1 / (f1 - f0)
        cycles = -pole * f0 * xp.log(abs(1 - times / pole))
    return xp.cos(math.tau * cycles + math.radians(phi))
