"""Discrete Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import _core, errors
from . import _namespace as xp
from ._base.arguments import array_of, axes_of, axis_of, deliver, integers
from ._base.modules import lacking, warn
from ._base.types import FLOAT64, ArrayLike, Axes, DeviceLike, DTypeLike, StreamLike, Varied
from ._core import Array

# fmt: off
__all__ = [
    "config", "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on
__getattr__ = lacking(__name__)

_PLANNING_IS_DEPRECATED = "`enable_nd_planning` is deprecated, as in CuPy, and has no effect. Leave it out."


class _PlanCache:
    """Plans are cached and bounded by the library, so these calls of CuPy's have nothing to do."""

    def clear(self) -> None:
        pass

    def set_size(self, size: int) -> None:
        pass

    set_memsize = set_size


class _Config:
    """CuPy's settings for its plans, which have no effect here."""

    use_multi_gpus = False
    _plans_all_axes = True

    @property
    def enable_nd_planning(self) -> bool:
        warn(_PLANNING_IS_DEPRECATED, DeprecationWarning)
        return self._plans_all_axes

    @enable_nd_planning.setter
    def enable_nd_planning(self, value: bool) -> None:
        warn(_PLANNING_IS_DEPRECATED, DeprecationWarning)
        self._plans_all_axes = value

    def get_plan_cache(self) -> _PlanCache:
        return _PlanCache()

    clear_plan_cache = _PlanCache.clear
    set_plan_cache_size = _PlanCache.set_size


config = _Config()


def _along(name: str, a: ArrayLike, n: int | None, axis: int, norm: str | None, out: Array | None) -> Array:
    result = _core.transform_along(name, array_of(a), n, axis, "backward" if norm is None else norm)
    return deliver(name, result, out)


def _axis_by_axis(
    name: str, array: Array, lengths: Sequence[int | None], axes: Sequence[int], norm: str | None
) -> Array:
    """For an axis that is named twice, or a length that is left open. The order is NumPy's."""
    steps = [("ifft" if name[0] == "i" else "fft", *pair) for pair in zip(lengths, axes, strict=True)]
    steps[-1] = name[:-1], lengths[-1], axes[-1]
    for step, length, axis in steps if name == "irfftn" else steps[::-1]:
        array = _along(step, array, length, axis, norm, None)
    return array


def _across(name: str, a: ArrayLike, s: Varied, axes: Axes, norm: str | None, out: Array | None) -> Array:
    array = array_of(a)
    lengths = None if s is None else list(s) if np.iterable(s) else [s]
    if axes is None:
        if lengths is not None:
            warn(f"{name}: `s` without `axes` is deprecated, as in NumPy. Name the axes.", DeprecationWarning)
        axes = range(-(array.ndim if lengths is None else len(lengths)), 0)
    chosen = [axis_of(name, each, array.ndim) for each in integers(f"{name}: an axis", axes)]
    if lengths is not None and len(lengths) != len(chosen):
        raise errors.ValueError(f"{name}: `s` is {s}. Give one length for each axis of {tuple(chosen)}.")
    if not chosen:
        if "rfft" in name:
            raise errors.AxisError(f"{name}: a real transform needs an axis. Give at least one.")
        return deliver(name, array, out)
    is_open = lengths is not None and any(each is None for each in lengths)
    if not is_open and len(set(chosen)) == len(chosen):
        result = _core.transform_across(name, array, lengths, chosen, "backward" if norm is None else norm)
        return deliver(name, result, out)
    if is_open:
        warn(f"{name}: None in `s` is deprecated, as in NumPy. Give each length.", DeprecationWarning)
    given = [array.shape[axis] for axis in chosen]
    if lengths is not None:
        given = [whole if each == -1 else each for each, whole in zip(lengths, given, strict=True)]
    elif name == "irfftn":
        given[-1] = 2 * (given[-1] - 1)
    return deliver(name, _axis_by_axis(name, array, given, chosen, norm), out)


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The transform along one axis, cut or padded to `n` points."""
    return _along("fft", a, n, axis, norm, out)


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `fft`."""
    return _along("ifft", a, n, axis, norm, out)


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The `n // 2 + 1` frequencies of a real signal that are not negative."""
    return _along("rfft", a, n, axis, norm, out)


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `rfft`: `n` real points, by default an even number."""
    return _along("irfft", a, n, axis, norm, out)


def hfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The real spectrum of a Hermitian signal, from its first half."""
    return _along("hfft", a, n, axis, norm, out)


def ihfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `hfft`."""
    return _along("ihfft", a, n, axis, norm, out)


def fftn(
    a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None, out: Array | None = None
) -> Array:
    """The transform along several axes, cut or padded to `s`."""
    return _across("fftn", a, s, axes, norm, out)


def fft2(
    a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(a, s, axes, norm, out)


def ifftn(
    a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `fftn`."""
    return _across("ifftn", a, s, axes, norm, out)


def ifft2(
    a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """`ifftn`, by default along the last two axes."""
    return ifftn(a, s, axes, norm, out)


def rfftn(
    a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None, out: Array | None = None
) -> Array:
    """`fftn` of a real signal, halved along the last of the axes."""
    return _across("rfftn", a, s, axes, norm, out)


def rfft2(
    a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(a, s, axes, norm, out)


def irfftn(
    a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None, out: Array | None = None
) -> Array:
    """The inverse of `rfftn`, whose result has the lengths `s`."""
    return _across("irfftn", a, s, axes, norm, out)


def irfft2(
    a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None, out: Array | None = None
) -> Array:
    """`irfftn`, by default along the last two axes."""
    return irfftn(a, s, axes, norm, out)


def fftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """The frequencies of `fft`, for `n` samples `d` apart."""
    return _core.frequencies(False, n, float(d), FLOAT64 if dtype is None else dtype, device, stream)


def rfftfreq(
    n: int,
    d: float = 1.0,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """The frequencies of `rfft`, for `n` samples `d` apart."""
    return _core.frequencies(True, n, float(d), FLOAT64 if dtype is None else dtype, device, stream)


def _shifted(name: str, x: ArrayLike, axes: Axes, sign: int) -> Array:
    array = array_of(x)
    chosen = axes_of(name, axes, array.ndim)
    return (
        xp.roll(array, [sign * (array.shape[axis] // 2) for axis in chosen], chosen)
        if chosen
        else array.copy()
    )


def fftshift(x: ArrayLike, axes: Axes = None) -> Array:
    """Moves frequency zero to the middle of the axes."""
    return _shifted("fftshift", x, axes, 1)


def ifftshift(x: ArrayLike, axes: Axes = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted("ifftshift", x, axes, -1)
