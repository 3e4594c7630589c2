"""Discrete Fourier transforms."""

from __future__ import annotations

from . import _core
from . import _namespace as xp
from ._base.arguments import array_of, axes_of
from ._base.modules import lacking
from ._base.types import FLOAT64, ArrayLike, Axes, DeviceLike, DTypeLike, StreamLike
from ._core import Array

# fmt: off
__all__ = [
    "config", "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on
__getattr__ = lacking(__name__)


class _PlanCache:
    """Plans are cached and bounded by the library, so these calls of CuPy's have nothing to do."""

    def clear(self) -> None:
        pass

    def set_size(self, size: int) -> None:
        pass

    set_memsize = set_size


class _Config:
    """CuPy's settings for its plans, which have no effect here."""

    enable_nd_planning = True
    use_multi_gpus = False

    def get_plan_cache(self) -> _PlanCache:
        return _PlanCache()

    clear_plan_cache = _PlanCache.clear
    set_plan_cache_size = _PlanCache.set_size


config = _Config()


def _along(name: str, a: ArrayLike, n: int | None, axis: int, norm: str | None) -> Array:
    return _core.transform_along(name, array_of(a), n, axis, "backward" if norm is None else norm)


def _across(name: str, a: ArrayLike, s: Axes, axes: Axes, norm: str | None) -> Array:
    return _core.transform_across(name, array_of(a), s, axes, "backward" if norm is None else norm)


def fft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The transform along one axis, cut or padded to `n` points."""
    return _along("fft", a, n, axis, norm)


def ifft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The inverse of `fft`."""
    return _along("ifft", a, n, axis, norm)


def rfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The `n // 2 + 1` frequencies of a real signal that are not negative."""
    return _along("rfft", a, n, axis, norm)


def irfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The inverse of `rfft`: `n` real points, by default an even number."""
    return _along("irfft", a, n, axis, norm)


def hfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The real spectrum of a Hermitian signal, from its first half."""
    return _along("hfft", a, n, axis, norm)


def ihfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """The inverse of `hfft`."""
    return _along("ihfft", a, n, axis, norm)


def fftn(a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Array:
    """The transform along several axes, cut or padded to `s`."""
    return _across("fftn", a, s, axes, norm)


def fft2(a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(a, s, axes, norm)


def ifftn(a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Array:
    """The inverse of `fftn`."""
    return _across("ifftn", a, s, axes, norm)


def ifft2(a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Array:
    """`ifftn`, by default along the last two axes."""
    return ifftn(a, s, axes, norm)


def rfftn(a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Array:
    """`fftn` of a real signal, halved along the last of the axes."""
    return _across("rfftn", a, s, axes, norm)


def rfft2(a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(a, s, axes, norm)


def irfftn(a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Array:
    """The inverse of `rfftn`, whose result has the lengths `s`."""
    return _across("irfftn", a, s, axes, norm)


def irfft2(a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Array:
    """`irfftn`, by default along the last two axes."""
    return irfftn(a, s, axes, norm)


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
