"""What `cupyx` adds to NumPy's functions. Its `scipy` is `cutwater.scipy`."""

import contextlib
import importlib
from collections.abc import Iterator

import numpy as np

from .. import _core
from .. import _namespace as xp
from .._base.arguments import integers
from .._base.modules import lacking
from .._base.orders import axis_order, letter_of
from .._base.types import FLOAT64, ArrayLike, DTypeLike, HostArray, Order, Shape, Varied
from .._core import Array
from .._functions.indexing import scatter_add
from . import jit, profiler

# fmt: off
__all__ = [
    "empty_like_pinned", "empty_pinned", "errstate", "jit", "profiler", "rsqrt", "scatter_add", "scatter_max",
    "scatter_min", "zeros_like_pinned", "zeros_pinned",
]
# fmt: on


def __getattr__(name: str) -> object:
    return importlib.import_module("cutwater.scipy") if name == "scipy" else lacking(__name__)(name)


rsqrt: xp.ufunc[Array] = xp.ufunc("rsqrt", np.sqrt, "One over the square root.", lambda x: 1 / xp.sqrt(x))


def scatter_max(a: Array, slices: Varied, value: ArrayLike) -> None:
    """`maximum.at`."""
    xp.maximum.at(a, slices, value)


def scatter_min(a: Array, slices: Varied, value: ArrayLike) -> None:
    """`minimum.at`."""
    xp.minimum.at(a, slices, value)


def empty_pinned(shape: Shape, dtype: DTypeLike = float, order: Order = "C") -> HostArray:
    """An unset NumPy array in pinned memory."""
    lengths, dtype = integers("empty_pinned: a length", shape), FLOAT64 if dtype is None else dtype
    if letter_of(order, "C") == "F":
        return _core.empty_pinned(lengths[::-1], dtype).host_view().T
    return _core.empty_pinned(lengths, dtype).host_view()


def zeros_pinned(shape: Shape, dtype: DTypeLike = float, order: Order = "C") -> HostArray:
    """A NumPy array of zeros in pinned memory."""
    result = empty_pinned(shape, dtype, order)
    result[...] = 0
    return result


def empty_like_pinned(
    a: Array | HostArray,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: None = None,
    shape: Shape | None = None,
) -> HostArray:
    """An unset NumPy array in pinned memory, with the shape and type of `a`."""
    letter = "C" if axis_order(a, letter_of(order, "K").replace("K", "A")) is None else "F"
    return empty_pinned(a.shape if shape is None else shape, a.dtype if dtype is None else dtype, letter)


def zeros_like_pinned(
    a: Array | HostArray,
    dtype: DTypeLike = None,
    order: Order = "K",
    subok: None = None,
    shape: Shape | None = None,
) -> HostArray:
    """A NumPy array of zeros in pinned memory, with the shape and type of `a`."""
    result = empty_like_pinned(a, dtype, order, shape=shape)
    result[...] = 0
    return result


@contextlib.contextmanager
def errstate(**settings: str | None) -> Iterator[None]:
    """A `with` block that changes nothing: linear algebra always raises errors, and arithmetic never."""
    yield
