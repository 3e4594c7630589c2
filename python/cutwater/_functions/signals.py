"""Convolution of vectors, and tapering windows."""

from __future__ import annotations

import math

from .. import _core, errors
from .._base.arguments import arrays_of, cast, one_of
from .._base.types import ArrayLike, is_complex, is_inexact, working_type
from .._core import Array
from .creation import ones
from .numerics import i0
from .ranges import arange

__all__ = ["bartlett", "blackman", "convolve", "correlate", "hamming", "hanning", "kaiser"]

# From about here on, three transforms move fewer bytes than the direct sums need multiplications.
_LONGEST_DIRECT = 1024


def _by_transforms(a: Array, v: Array) -> Array:
    length = a.size + v.size - 1
    padded = 1 << (length - 1).bit_length()
    forward, back = ("fft", "ifft") if is_complex(a) else ("rfft", "irfft")
    spectra = [
        _core.transform_along(forward, cast(each, working_type(a.dtype)), padded, 0, "backward")
        for each in (a, v)
    ]
    return cast(_core.transform_along(back, spectra[0] * spectra[1], padded, 0, "backward")[:length], a.dtype)


def _convolved(name: str, a: Array, v: Array, mode: str, leans_right: bool = False) -> Array:
    one_of(f"{name}: `mode`", mode, ("full", "same", "valid"))
    if a.ndim > 1 or v.ndim > 1 or a.size == 0 or v.size == 0:
        raise errors.ValueError(
            f"{name} takes vectors that have elements, got the shapes {a.shape} and {v.shape}."
        )
    dtype = _core.result_type(a, v)
    short, long = sorted((cast(v, dtype).reshape(-1), cast(a, dtype).reshape(-1)), key=len)
    margin = short.size - 1
    start = {"full": 0, "same": (margin + leans_right) // 2, "valid": margin}[mode]
    length = {"full": long.size + margin, "same": long.size, "valid": long.size - margin}[mode]
    if is_inexact(dtype) and min(short.size, length) > _LONGEST_DIRECT:
        return _core.copy(_by_transforms(long, short)[start : start + length])
    padded = _core.pad(long, [(margin - start, start + length - long.size, 0, 0)], "constant")
    wide = working_type(dtype) if is_inexact(dtype) else dtype
    products = _core.sliding_window_view(cast(padded, wide), short.size, 0) * short[::-1]
    return cast(products.sum(-1, wide), dtype)


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Array:
    """The convolution of two vectors: 'full', the 'same' length as the longer, or only its 'valid' part."""
    first, second = arrays_of([a, v])
    return _convolved("convolve", first, second, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Array:
    """The sums of `a` times the conjugate of `v`, at each shift. The modes are those of `convolve`."""
    first, second = arrays_of([a, v])
    if first.ndim != 1 or second.ndim != 1:
        raise errors.ValueError(f"correlate takes vectors, got the shapes {first.shape} and {second.shape}.")
    return _convolved(
        "correlate", first, _core.conj(second[::-1]), mode, leans_right=second.size > first.size
    )


def _from_the_middle(count: float) -> Array:
    """The points of a window, from -1 to 1."""
    return arange(1.0 - count, count, 2) / (count - 1)


def _cosines(count: float, *weights: float) -> Array:
    if count <= 1:
        return ones(max(int(count), 0))
    angle = math.pi * _from_the_middle(count)
    return sum(
        (weight * _core.cos(k * angle) for k, weight in enumerate(weights[2:], 2)),
        weights[0] + weights[1] * _core.cos(angle),
    )


def bartlett(M: int) -> Array:
    """The triangular window of `M` points."""
    return 1 - abs(_from_the_middle(M)) if M > 1 else ones(max(M, 0))


def blackman(M: int) -> Array:
    """Blackman's window of `M` points."""
    return _cosines(M, 0.42, 0.5, 0.08)


def hamming(M: int) -> Array:
    """Hamming's window of `M` points."""
    return _cosines(M, 0.54, 0.46)


def hanning(M: int) -> Array:
    """Hann's window of `M` points."""
    return _cosines(M, 0.5, 0.5)


def kaiser(M: int, beta: float) -> Array:
    """Kaiser's window of `M` points, which a greater `beta` narrows."""
    return i0(beta * _core.sqrt(1 - _from_the_middle(M) ** 2)) / i0(float(beta)) if M > 1 else ones(max(M, 0))
