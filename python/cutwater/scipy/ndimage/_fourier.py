"""Filters applied to an image's transform. With `n`, it is a real transform of that length along `axis`."""

from __future__ import annotations

import functools
import math

import numpy as np

from ... import _core, fft
from ... import _namespace as xp
from ..._base.arguments import along, array_of, axis_of, cast, counting
from ..._base.types import FLOAT64, ArrayLike, Varied, complex_type
from ..._core import Array
from .. import special
from ._windows import Output, deliver, for_each_axis, result_type


def _scaled_frequencies(spectrum: Array, name: str, sizes: Varied, n: int, axis: int) -> list[Array]:
    """For each axis, the cycles in its size."""
    axis = axis_of("A Fourier filter", axis, spectrum.ndim)
    return [
        along(
            size
            * (
                counting(length, spectrum) / n
                if each == axis and n > 0
                else fft.fftfreq(max(length, 1), device=spectrum.device)[:length]
            ),
            each,
            spectrum.ndim,
        )
        for each, (length, size) in enumerate(
            zip(spectrum.shape, for_each_axis(name, sizes, spectrum.ndim), strict=True)
        )
    ]


def _multiplied(spectrum: Array, factors: list[Array], output: Output) -> Array:
    own = spectrum.dtype if spectrum.dtype.char in "fFD" else FLOAT64
    if factors[0].dtype.kind == "c":
        own = complex_type(own if own.kind == "c" else FLOAT64)
    dtype = result_type(own if output is None else output, spectrum)
    narrow = np.dtype(own.char.lower()) if factors[0].dtype.kind == "f" else own
    return deliver(
        functools.reduce(_core.multiply, (cast(each, narrow) for each in factors), cast(spectrum, own)),
        output,
        dtype,
    )


def fourier_gaussian(
    input: ArrayLike, sigma: Varied, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies by the transform of a Gaussian."""
    spectrum = array_of(input)
    cycles = _scaled_frequencies(spectrum, "sigma", sigma, n, axis)
    return _multiplied(spectrum, [xp.exp(-2 * math.pi**2 * each**2) for each in cycles], output)


def fourier_uniform(
    input: ArrayLike, size: Varied, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies by the transform of a box."""
    spectrum = array_of(input)
    return _multiplied(
        spectrum, [xp.sinc(each) for each in _scaled_frequencies(spectrum, "size", size, n, axis)], output
    )


def fourier_shift(
    input: ArrayLike, shift: Varied, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies by the transform of a shift."""
    spectrum = array_of(input)
    cycles = _scaled_frequencies(spectrum, "shift", shift, n, axis)
    return _multiplied(spectrum, [xp.exp(-2j * math.pi * each) for each in cycles], output)


def fourier_ellipsoid(
    input: ArrayLike, size: Varied, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies by the transform of a segment, an ellipse or an ellipsoid."""
    spectrum = array_of(input)
    if spectrum.ndim > 3:
        raise NotImplementedError("fourier_ellipsoid takes up to three axes. Filter slices of the array.")
    squares = [each**2 for each in _scaled_frequencies(spectrum, "size", size, n, axis)]
    r = math.pi * xp.sqrt(functools.reduce(_core.add, squares))
    factor = [xp.sin(r) / r, 2 * special.j1(r) / r, 3 * (xp.sin(r) - r * xp.cos(r)) / r**3][spectrum.ndim - 1]
    return _multiplied(spectrum, [_core.where(r == 0, 1, factor)], output)
