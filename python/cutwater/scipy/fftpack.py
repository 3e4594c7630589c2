"""The older spellings of SciPy's complex transforms."""

from .._base.modules import lacking
from .._base.types import ArrayLike, Axes
from .._core import Array
from . import fft as newer
from .fft import get_fft_plan

__all__ = ["fft", "fft2", "fftn", "get_fft_plan", "ifft", "ifft2", "ifftn"]
__getattr__ = lacking(__name__)


def fft(
    x: ArrayLike, n: int | None = None, axis: int = -1, overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.fft`."""
    return newer.fft(x, n, axis)


def fft2(
    x: ArrayLike, shape: Axes = None, axes: Axes = (-2, -1), overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.fft2`."""
    return newer.fftn(x, shape, axes)


def fftn(
    x: ArrayLike, shape: Axes = None, axes: Axes = None, overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.fftn`."""
    return newer.fftn(x, shape, axes)


def ifft(
    x: ArrayLike, n: int | None = None, axis: int = -1, overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.ifft`."""
    return newer.ifft(x, n, axis)


def ifft2(
    x: ArrayLike, shape: Axes = None, axes: Axes = (-2, -1), overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.ifft2`."""
    return newer.ifftn(x, shape, axes)


def ifftn(
    x: ArrayLike, shape: Axes = None, axes: Axes = None, overwrite_x: bool = False, plan: object = None
) -> Array:
    """See `cutwater.fft.ifftn`."""
    return newer.ifftn(x, shape, axes)
