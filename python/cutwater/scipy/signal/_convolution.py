"""Convolution and correlation of arrays with any number of axes."""

from __future__ import annotations

import math

import numpy as np

from ... import _core, errors, fft
from ... import _namespace as xp
from ..._base.arguments import arrays_of, axes_of, cast, one_of
from ..._base.types import ArrayLike, Axes, Varied, is_complex, is_inexact, working_type
from ..._core import Array
from ..fft import next_fast_len

# Three transforms cost about as much as direct sums of this many terms for each element.
_MOST_DIRECT_TERMS = 512
_BOUNDARIES = {
    "fill": "constant",
    "pad": "constant",
    "wrap": "wrap",
    "circular": "wrap",
    "symm": "symmetric",
    "symmetric": "symmetric",
}


def _operands(name: str, in1: ArrayLike, in2: ArrayLike, mode: str) -> list[Array]:
    one_of(f"{name}: `mode`", mode, ("full", "same", "valid"))
    first, second = arrays_of([in1, in2])
    if first.ndim != second.ndim:
        raise errors.ValueError(
            f"{name}: the shapes {first.shape} and {second.shape} must have as many axes."
        )
    return [first, second]


def _kept(mode: str, first: Array, second: Array, axes: tuple[int, ...]) -> list[slice]:
    """The mode's part of the full convolution, along each axis."""
    pairs = [(first.shape[axis], second.shape[axis]) for axis in axes]
    if mode == "valid" and any(n < m for n, m in pairs) and any(n > m for n, m in pairs):
        raise errors.ValueError(
            f"For the mode 'valid', one of {first.shape} and {second.shape} must fit inside the other."
        )
    parts = [slice(None)] * first.ndim
    for axis, (n, m) in zip(axes, pairs, strict=True):
        parts[axis] = {
            "full": slice(0, n + m - 1),
            "same": slice((m - 1) // 2, (m - 1) // 2 + n),
            "valid": slice(min(n, m) - 1, max(n, m)),
        }[mode]
    return parts


def _direct(
    image: Array, kernel: Array, parts: list[slice], boundary: str = "constant", fill: Varied = 0
) -> Array:
    dtype = _core.result_type(image, kernel)
    wide = working_type(dtype) if is_inexact(dtype) else dtype
    widths = [
        (size - 1 - part.start, part.stop - length)
        for part, size, length in zip(parts, kernel.shape, image.shape, strict=True)
    ]
    padded = _core.pad(cast(image, wide), [(*pair, fill, fill) for pair in widths], boundary)
    products = xp.sliding_window_view(padded, kernel.shape) * xp.flip(cast(kernel, wide))
    return cast(products.sum(tuple(range(-kernel.ndim, 0)), wide), dtype)


def fftconvolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: Axes = None) -> Array:
    """`convolve` by transforms, along the given axes. The others broadcast."""
    first, second = _operands("fftconvolve", in1, in2, mode)
    dtype = working_type(_core.result_type(first, second))
    if first.size == 0 or second.size == 0 or first.ndim == 0:
        return first * second if first.ndim == 0 else xp.zeros(0, device=first.device)
    named, shapes = axes_of("fftconvolve", axes, first.ndim), (first.shape, second.shape)
    # Along an axis where either has one element, the convolution is a product that broadcasts.
    single = tuple(axis for axis, pair in enumerate(zip(*shapes, strict=True)) if 1 in pair)
    chosen = tuple(axis for axis in named if axis not in single)
    kept = tuple(_kept(mode, first, second, chosen + single if mode == "same" else chosen))
    first, second = cast(first, dtype), cast(second, dtype)
    if not chosen:
        return (first * second)[kept].copy()
    lengths = [next_fast_len(first.shape[axis] + second.shape[axis] - 1) for axis in chosen]
    forward, back = (fft.fftn, fft.ifftn) if is_complex(dtype) else (fft.rfftn, fft.irfftn)
    spectrum = forward(first, lengths, chosen) * forward(second, lengths, chosen)
    return back(spectrum, lengths, chosen)[kept].copy()


oaconvolve = fftconvolve


def choose_conv_method(in1: ArrayLike, in2: ArrayLike, mode: str = "full") -> str:
    """'direct' or 'fft', whichever `convolve` takes. Integers are always summed directly, which is exact."""
    first, second = _operands("choose_conv_method", in1, in2, mode)
    outputs = math.prod(
        each.stop - each.start for each in _kept(mode, first, second, tuple(range(first.ndim)))
    )
    is_large = outputs * min(first.size, second.size) > _MOST_DIRECT_TERMS * (first.size + second.size)
    return "fft" if is_large and is_inexact(_core.result_type(first, second)) else "direct"


def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """The convolution: 'full', the 'same' shape as the first, or only its 'valid' part."""
    one_of("convolve: `method`", method, ("auto", "direct", "fft"))
    first, second = _operands("convolve", in1, in2, mode)
    if first.size == 0 or second.size == 0:
        raise errors.ValueError("convolve: an array has no elements.")
    parts = _kept(mode, first, second, tuple(range(first.ndim)))
    if method == "fft" or (method == "auto" and choose_conv_method(first, second, mode) == "fft"):
        dtype, result = _core.result_type(first, second), fftconvolve(first, second, mode)
        return cast(result if is_inexact(dtype) else xp.rint(result), dtype)
    return (
        _direct(second, first, parts)
        if second.size > first.size and mode != "same"
        else _direct(first, second, parts)
    )


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """`convolve` with the second array flipped and conjugated."""
    first, second = arrays_of([in1, in2])
    return convolve(first, xp.flip(second).conj(), mode, method)


def _in_the_plane(
    name: str, first: Array, second: Array, mode: str, boundary: str, fillvalue: Varied, lean: int
) -> Array:
    one_of(f"{name}: `boundary`", boundary, _BOUNDARIES)
    if first.ndim != 2:
        raise errors.ValueError(f"{name} takes matrices, got the shapes {first.shape} and {second.shape}.")
    parts = _kept(mode, first, second, (0, 1))
    if mode == "same":
        parts = [
            slice(start := (size - 1 + lean) // 2, start + length)
            for size, length in zip(second.shape, first.shape, strict=True)
        ]
    if mode == "valid" and second.size > first.size:
        first, second = second, first
    return _direct(first, second, parts, _BOUNDARIES[boundary], fillvalue)


def convolve2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> Array:
    """`convolve` of matrices. Beyond its edges the first has a 'fill' value, or goes on: 'wrap' or 'symm'."""
    first, second = _operands("convolve2d", in1, in2, mode)
    return _in_the_plane("convolve2d", first, second, mode, boundary, fillvalue, 0)


def correlate2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> Array:
    """`correlate` of matrices, with the boundaries of `convolve2d`."""
    first, second = _operands("correlate2d", in1, in2, mode)
    return _in_the_plane("correlate2d", first, xp.flip(second).conj(), mode, boundary, fillvalue, 1)


def correlation_lags(in1_len: int, in2_len: int, mode: str = "full") -> Array:
    """The shift that each element of `correlate` stands for."""
    one_of("correlation_lags: `mode`", mode, ("full", "same", "valid"))
    full = np.arange(1 - in2_len, in1_len)
    start = {"full": 0, "same": full.size // 2 - in1_len // 2, "valid": min(in1_len, in2_len) - 1}[mode]
    return xp.asarray(full[start : start + in1_len if mode == "same" else full.size - start])
