"""Fourier transforms with SciPy's signatures."""

from __future__ import annotations

from collections.abc import Callable

from ... import fft as numpys
from ..._base.arguments import array_of
from ..._base.types import ArrayLike, Axes
from ..._core import Array
from ...cuda.cufft import Plan
from ._arguments import lengths_and_axes, opposite_of


def _across(transform: Callable[..., Array], x: ArrayLike, s: Axes, axes: Axes, norm: str | None) -> Array:
    array = array_of(x)
    return transform(array, *lengths_and_axes(transform.__name__, array, s, axes), norm)


def fft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.fft`."""
    return numpys.fft(x, n, axis, norm)


def fftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`fft` along several axes."""
    return _across(numpys.fftn, x, s, axes, norm)


def fft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(x, s, axes, norm)


def ifft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.ifft`."""
    return numpys.ifft(x, n, axis, norm)


def ifftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ifft` along several axes."""
    return _across(numpys.ifftn, x, s, axes, norm)


def ifft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ifftn`, by default along the last two axes."""
    return ifftn(x, s, axes, norm)


def rfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.rfft`."""
    return numpys.rfft(x, n, axis, norm)


def rfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`rfft` along several axes."""
    return _across(numpys.rfftn, x, s, axes, norm)


def rfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(x, s, axes, norm)


def irfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.irfft`."""
    return numpys.irfft(x, n, axis, norm)


def irfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`irfft` along several axes."""
    return _across(numpys.irfftn, x, s, axes, norm)


def irfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`irfftn`, by default along the last two axes."""
    return irfftn(x, s, axes, norm)


def hfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.hfft`."""
    return numpys.hfft(x, n, axis, norm)


def hfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`hfft` along several axes."""
    return _across(numpys.irfftn, array_of(x).conj(), s, axes, opposite_of(norm))


def hfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`hfftn`, by default along the last two axes."""
    return hfftn(x, s, axes, norm)


def ihfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.ihfft`."""
    return numpys.ihfft(x, n, axis, norm)


def ihfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ihfft` along several axes."""
    return _across(numpys.rfftn, x, s, axes, opposite_of(norm)).conj()


def ihfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ihfftn`, by default along the last two axes."""
    return ihfftn(x, s, axes, norm)
