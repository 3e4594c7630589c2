"""Filters that are weighted sums of neighbours."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ... import _core, errors
from ..._base.arguments import array_of, axes_of, axis_of, cast, host_of, integer
from ..._base.types import FLOAT64, ArrayLike, Axes, HostArray, Varied
from ..._core import Array
from . import _windows
from ._filters import Filter, filtered
from ._windows import ImageError, Output, deliver, for_each_axis, result_type


def _weights_of(weights: ArrayLike) -> HostArray:
    table = host_of(weights)
    return table.astype(np.result_type(table, FLOAT64))


def _window(name: str, image: Array, weights: ArrayLike, mode: str, origin: Varied, axes: Axes) -> Filter:
    chosen = axes_of(name, axes, image.ndim)
    return Filter(
        "sum", *_windows.over_all_axes("weights", _weights_of(weights), origin, chosen, image.ndim), mode
    )


def line_filter(image: Array, weights: ArrayLike, axis: int, mode: str, origin: int = 0) -> Filter:
    """Each element's neighbours along an axis, times the weights as they are."""
    chosen = [axis_of("correlate1d", axis, image.ndim)]
    return Filter(
        "line", *_windows.over_all_axes("weights", _weights_of(weights), origin, chosen, image.ndim), mode
    )


def _correlating(each: Filter) -> Filter:
    return each._replace(table=each.table.conj())


def _convolving(each: Filter) -> Filter:
    return each._replace(table=np.flip(each.table), origins=_windows.mirrored(each.origins, each.table.shape))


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
    return filtered(
        image, [_correlating(_window("correlate", image, weights, mode, origin, axes))], output, cval
    )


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
    return filtered(
        image, [_convolving(_window("convolve", image, weights, mode, origin, axes))], output, cval
    )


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
    return filtered(image, [_correlating(line_filter(image, weights, axis, mode, origin))], output, cval)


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
    image = array_of(input)
    return filtered(image, [_convolving(line_filter(image, weights, axis, mode, origin))], output, cval)


def _mean_along(image: Array, axis: int, size: int, mode: str, origin: int) -> Filter:
    return line_filter(image, np.ones(int(size)), axis, mode, origin)._replace(kind="mean")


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
    return filtered(image, [_mean_along(image, axis, size, mode, origin)], output, cval)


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
    filters = [_mean_along(image, *each) for each in zip(chosen, *settings, strict=True) if each[1] > 1]
    return filtered(image, filters, output, cval)


@functools.lru_cache(maxsize=64)
def _gaussian(sigma: float, order: int, radius: int) -> HostArray:
    """Each derivative is the bell times a polynomial p, and the next one's is p' - p x / sigma^2."""
    x = np.arange(-radius, radius + 1)
    bell = np.exp(-0.5 / (sigma * sigma) * x**2)
    factor = np.polynomial.Polynomial([1])
    for _ in range(order):
        factor = factor.deriv() + factor * np.polynomial.Polynomial([0, -1 / (sigma * sigma)])
    return factor(x) * (bell / bell.sum())  # type: ignore[no-any-return]


def _gaussian_along(
    image: Array, truncate: float, axis: int, sigma: float, order: int, mode: str, radius: int | None
) -> Filter:
    radius = int(truncate * float(sigma) + 0.5) if radius is None else radius
    if order < 0 or not isinstance(radius, int | np.integer) or radius < 0:
        raise errors.ValueError("A Gaussian's order and radius must be whole numbers from 0 up.")
    return line_filter(image, _gaussian(float(sigma), order, radius)[::-1], axis, mode)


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
    image = array_of(input)
    return filtered(image, [_gaussian_along(image, truncate, axis, sigma, order, mode, radius)], output, cval)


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
    settings = zip(
        chosen, *(for_each_axis(name, each, len(chosen)) for name, each in given.items()), strict=True
    )
    filters = [_gaussian_along(image, truncate, *each) for each in settings if each[1] > 1e-15]
    return filtered(image, filters, output, cval)


def _edges(
    input: ArrayLike, axis: int, across: list[int], output: Output, mode: Varied, cval: complex
) -> Array:
    image = array_of(input)
    axis, modes = axis_of("An edge filter", axis, image.ndim), for_each_axis("mode", mode, image.ndim)
    filters = [
        line_filter(image, [-1, 0, 1] if each == axis else across, each, modes[each])
        for each in sorted(range(image.ndim), key=lambda each: each != axis)
    ]
    return filtered(image, filters, output, cval)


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
