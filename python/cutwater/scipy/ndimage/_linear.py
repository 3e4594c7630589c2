"""Filters that are weighted sums of neighbours."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ... import _core, errors
from ..._base.arguments import array_of, axes_of, axis_of, cast, host_of, integer
from ..._base.types import FLOAT64, ArrayLike, Axes, HostArray, Varied, is_complex
from ..._core import Array
from . import _windows
from ._windows import ImageError, Output, deliver, extended, for_each_axis, result_type, working_type


def _weights_of(weights: ArrayLike) -> HostArray:
    table = host_of(weights)
    return table.astype(np.result_type(table, FLOAT64))


def _paired_sum(padded: Array, weights: HostArray, axis: int) -> Array | None:
    """Weights that mirror each other, perhaps with the other sign, share a multiplication."""
    line, half = weights.reshape(-1), weights.size // 2
    is_even, is_odd = (
        (line == line[::-1]).all(),
        (line[:half] == -line[:half:-1]).all() if line.size % 2 else False,
    )
    if line.size % 2 == 0 or line.size > _windows.MOST_SHIFTED_VIEWS or not (is_even or is_odd):
        return None
    taps = [
        _windows.shifted(padded, weights.shape, [at * (each == axis) for each in range(padded.ndim)])
        for at in range(line.size)
    ]
    total: Array = taps[half] * line[half].item()
    for at in range(half):
        total = total + (taps[at] + taps[-1 - at] if is_even else taps[at] - taps[-1 - at]) * line[at].item()
    return total


def _correlated(
    image: Array,
    weights: HostArray,
    origins: Sequence[int],
    output: Output,
    mode: str,
    cval: Varied,
    axis: int | None = None,
) -> Array:
    dtype = result_type(output, image, weights.dtype.kind == "c")
    if isinstance(cval, complex) and not is_complex(image):
        error = errors.ValueError if is_complex(dtype) else errors.TypeError
        raise error("`cval` is complex, but the image is real.")
    padded = extended(cast(image, working_type(image, dtype)), weights.shape, origins, mode, cval)
    total = None if axis is None else _paired_sum(padded, weights, axis)
    return deliver(_windows.weighted_sum(padded, weights) if total is None else total, output, dtype)


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Each element's neighbours, times the conjugates of the weights, summed."""
    image = array_of(input)
    table, origins = _windows.over_all_axes(
        "weights", _weights_of(weights), origin, axes_of("correlate", axes, image.ndim), image.ndim
    )
    return _correlated(image, table.conj(), origins, output, mode, cval)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Varied = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Each element's neighbours, times the flipped weights, summed."""
    image = array_of(input)
    table, origins = _windows.over_all_axes(
        "weights", _weights_of(weights), origin, axes_of("convolve", axes, image.ndim), image.ndim
    )
    return _correlated(image, np.flip(table), _windows.mirrored(origins, table.shape), output, mode, cval)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`correlate` along one axis."""
    image = array_of(input)
    axis = axis_of("correlate1d", axis, image.ndim)
    table, origins = _windows.over_all_axes("weights", _weights_of(weights), origin, [axis], image.ndim)
    return _correlated(image, table.conj(), origins, output, mode, cval, axis)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`convolve` along one axis."""
    table = _weights_of(weights)
    return correlate1d(
        input, np.flip(table).conj(), axis, output, mode, cval, _windows.mirrored([origin], [table.size])[0]
    )


def in_turn(image: Array, output: Output, filters: Sequence[Callable[..., Array]]) -> Array:
    """As in SciPy, each filter's result has the type of the last."""
    dtype = result_type(output, image)
    return deliver(
        functools.reduce(lambda values, each: each(values, output=dtype), filters, image), output, dtype
    )


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """The mean of `size` neighbours along one axis."""
    image = array_of(input)
    if integer("`size`", size) < 1:
        raise ImageError(f"A filter's size cannot be {size}.")
    dtype = result_type(output, image)
    total = correlate1d(image, np.ones(size), axis, working_type(image, dtype), mode, cval, origin)
    return deliver(total / size, output, dtype)


def uniform_filter(
    input: ArrayLike,
    size: Varied = 3,
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    origin: Varied = 0,
    axes: Axes = None,
) -> Array:
    """The mean of a box of neighbours."""
    image = array_of(input)
    chosen = axes_of("uniform_filter", axes, image.ndim)
    settings = (
        for_each_axis(name, each, len(chosen))
        for name, each in (("size", size), ("mode", mode), ("origin", origin))
    )
    filters = [
        functools.partial(uniform_filter1d, size=int(length), axis=axis, mode=edge, cval=cval, origin=shift)
        for axis, length, edge, shift in zip(chosen, *settings, strict=True)
        if length > 1
    ]
    return in_turn(image, output, filters)


def _gaussian(sigma: float, order: int, radius: int) -> HostArray:
    """Each derivative is the bell times a polynomial p, and the next one's is p' - p x / sigma^2."""
    x = np.arange(-radius, radius + 1)
    bell = np.exp(-0.5 / (sigma * sigma) * x**2)
    factor = np.polynomial.Polynomial([1])
    for _ in range(order):
        factor = factor.deriv() + factor * np.polynomial.Polynomial([0, -1 / (sigma * sigma)])
    return factor(x) * (bell / bell.sum())  # type: ignore[no-any-return]


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """A Gaussian blur along one axis, or a derivative of it. It reaches `truncate` sigmas, or `radius`."""
    radius = int(truncate * float(sigma) + 0.5) if radius is None else radius
    if order < 0 or not isinstance(radius, int | np.integer) or radius < 0:
        raise errors.ValueError("A Gaussian's order and radius must be whole numbers from 0 up.")
    return convolve1d(input, _gaussian(float(sigma), order, radius), axis, output, mode, cval)


def gaussian_filter(
    input: ArrayLike,
    sigma: Varied,
    order: Varied = 0,
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Varied = None,
    axes: Axes = None,
) -> Array:
    """`gaussian_filter1d` along each axis."""
    image = array_of(input)
    chosen = axes_of("gaussian_filter", axes, image.ndim)
    given = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    settings = zip(*(for_each_axis(name, each, len(chosen)) for name, each in given.items()), strict=True)
    filters = [
        functools.partial(
            gaussian_filter1d,
            axis=axis,
            cval=cval,
            truncate=truncate,
            **dict(zip(given, values, strict=True)),
        )
        for axis, values in zip(chosen, settings, strict=True)
        if values[0] > 1e-15
    ]
    return in_turn(image, output, filters)


def _edges(
    input: ArrayLike, axis: int, across: list[int], output: Output, mode: Varied, cval: complex
) -> Array:
    image = array_of(input)
    axis, modes = axis_of("An edge filter", axis, image.ndim), for_each_axis("mode", mode, image.ndim)
    filters = [
        functools.partial(
            correlate1d,
            weights=[-1, 0, 1] if each == axis else across,
            axis=each,
            mode=modes[each],
            cval=cval,
        )
        for each in sorted(range(image.ndim), key=lambda each: each != axis)
    ]
    return in_turn(image, output, filters)


def prewitt(
    input: ArrayLike, axis: int = -1, output: Output = None, mode: Varied = "reflect", cval: complex = 0.0
) -> Array:
    """The difference along an axis, summed over three elements along each other."""
    return _edges(input, axis, [1, 1, 1], output, mode, cval)


def sobel(
    input: ArrayLike, axis: int = -1, output: Output = None, mode: Varied = "reflect", cval: complex = 0.0
) -> Array:
    """The difference along an axis, smoothed by 1, 2, 1 along each other."""
    return _edges(input, axis, [1, 2, 1], output, mode, cval)


def _derivatives(
    image: Array,
    derivative: Callable[..., Array],
    output: Output,
    mode: Varied,
    cval: complex,
    args: Sequence[Varied],
    kwargs: Mapping[str, Varied] | None,
    axes: Axes,
) -> list[Array]:
    chosen, dtype = axes_of("A derivative", axes, image.ndim), result_type(output, image)
    modes = for_each_axis("mode", mode, len(chosen))
    return [
        cast(derivative(image, axis, dtype, edge, cval, *args, **(kwargs or {})), dtype)
        for axis, edge in zip(chosen, modes, strict=True)
    ]


def generic_laplace(
    input: ArrayLike,
    derivative2: Callable[..., Array],
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Varied] = (),
    extra_keywords: Mapping[str, Varied] | None = None,
    *,
    axes: Axes = None,
) -> Array:
    """The sum over the axes of `derivative2(input, axis, output, mode, cval)`."""
    image = array_of(input)
    terms = _derivatives(image, derivative2, output, mode, cval, extra_arguments, extra_keywords, axes)
    return deliver(functools.reduce(_core.add, terms or [image]), output, result_type(output, image))


def generic_gradient_magnitude(
    input: ArrayLike,
    derivative: Callable[..., Array],
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Varied] = (),
    extra_keywords: Mapping[str, Varied] | None = None,
    *,
    axes: Axes = None,
) -> Array:
    """The length of the vector of `derivative(input, axis, output, mode, cval)` over the axes."""
    image = array_of(input)
    terms = _derivatives(image, derivative, output, mode, cval, extra_arguments, extra_keywords, axes)
    length = _core.sqrt(functools.reduce(_core.add, (term * term for term in terms))) if terms else image
    return deliver(length, output, result_type(output, image))


def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """The sum of the second differences along each axis."""
    return generic_laplace(
        input, lambda image, *rest: correlate1d(image, [1, -2, 1], *rest), output, mode, cval, axes=axes
    )


def _gaussian_derivative(
    order: int, input: ArrayLike, sigma: Varied, axes: Axes, kwargs: Varied
) -> Callable[..., Array]:
    chosen = axes_of("A derivative", axes, array_of(input).ndim)

    def derivative(image: Array, axis: int, *rest: Varied) -> Array:
        return gaussian_filter(
            image, sigma, [order * (each == axis) for each in chosen], *rest, axes=chosen, **kwargs
        )

    return derivative


def gaussian_laplace(
    input: ArrayLike,
    sigma: Varied,
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Varied,
) -> Array:
    """The sum of a Gaussian blur's second derivatives."""
    return generic_laplace(
        input, _gaussian_derivative(2, input, sigma, axes, kwargs), output, mode, cval, axes=axes
    )


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Varied,
    output: Output = None,
    mode: Varied = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Varied,
) -> Array:
    """The length of a Gaussian blur's gradient."""
    return generic_gradient_magnitude(
        input, _gaussian_derivative(1, input, sigma, axes, kwargs), output, mode, cval, axes=axes
    )
