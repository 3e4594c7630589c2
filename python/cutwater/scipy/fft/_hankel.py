"""The fast Hankel transform."""

from __future__ import annotations

import math

import numpy as np

from ... import _namespace as xp
from ... import fft as numpys
from ..._base.arguments import array_of, cast, counting
from ..._base.types import ArrayLike
from ..._core import Array
from .._host import from_scipy


def _hankel(values: ArrayLike, dln: float, mu: float, offset: float, bias: float, is_inverse: bool) -> Array:
    """Hamilton's FFTLog: in the logarithm of the radius, the transform is a convolution."""
    array = array_of(values)
    dln, mu, offset, bias = map(float, (dln, mu, offset, bias))
    count, log_gamma = array.shape[-1], from_scipy("special", "loggamma")
    y = np.arange(count // 2 + 1) * np.pi / (count * dln)
    ratio = log_gamma((mu + 1 + bias) / 2 + 1j * y) - log_gamma((mu + 1 - bias) / 2 - 1j * y)
    factors = np.exp(ratio + bias * math.log(2) + 2j * (math.log(2) - offset) * y)
    factors[0] = 2**bias * from_scipy("special", "poch")((mu + 1 - bias) / 2, bias)
    if count % 2 == 0:
        factors[-1] = factors[-1].real
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = 1 / factors.conj() if is_inverse else factors
    factors[~np.isfinite(factors)] = 0  # The transform is singular there.
    logs = (counting(count, array) - (count - 1) / 2) * dln
    first, second = xp.exp(-bias * logs), xp.exp(-bias * (logs + offset))
    if bias != 0:
        array = array / second if is_inverse else array * first
    spectrum = numpys.rfft(array)
    result = numpys.irfft(spectrum * cast(array_of(factors, array), spectrum.dtype), count)[..., ::-1]
    return result.copy() if bias == 0 else result / first if is_inverse else result * second


def fht(a: ArrayLike, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The Hankel transform of order `mu`, of samples whose radii's logarithms are `dln` apart."""
    return _hankel(a, dln, mu, offset, bias, False)


def ifht(A: ArrayLike, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The inverse of `fht`."""
    return _hankel(A, dln, mu, offset, bias, True)
