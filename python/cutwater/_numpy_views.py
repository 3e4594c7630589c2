"""NumPy's views that are short spellings of the standard's."""

from collections.abc import Sequence
from typing import SupportsIndex, overload

from . import _core, errors
from ._core import Array

_Sections = SupportsIndex | Sequence[SupportsIndex]

__all__ = ["atleast_3d", "dsplit", "hsplit", "rollaxis", "vsplit"]


def _split(name: str, x: Array, sections: _Sections, axis: int, least_rank: int) -> list[Array]:
    if x.ndim < least_rank:
        raise errors.ValueError(
            f"{name}: the shape {x.shape} has fewer than {least_rank} axes. Reshape it first."
        )
    return _core.split(x, sections, axis)


def vsplit(x: Array, indices_or_sections: _Sections) -> list[Array]:
    """`split` along the first axis of a matrix."""
    return _split("vsplit", x, indices_or_sections, axis=0, least_rank=2)


def hsplit(x: Array, indices_or_sections: _Sections) -> list[Array]:
    """`split` along the second axis, or the only one."""
    return _split("hsplit", x, indices_or_sections, axis=1 if x.ndim > 1 else 0, least_rank=1)


def dsplit(x: Array, indices_or_sections: _Sections) -> list[Array]:
    """`split` along the third axis."""
    return _split("dsplit", x, indices_or_sections, axis=2, least_rank=3)


@overload
def atleast_3d(array: Array, /) -> Array: ...
@overload
def atleast_3d(*arrays: Array) -> Array | tuple[Array, ...]: ...
def atleast_3d(*arrays: Array) -> Array | tuple[Array, ...]:
    """Each array with three axes or more. A vector runs along the second, and a matrix gains a third."""
    matrices = (_core.atleast_2d(array) for array in arrays)
    views = tuple(each[..., None] if each.ndim == 2 else each for each in matrices)
    return views[0] if len(views) == 1 else views


def rollaxis(x: Array, axis: int, start: int = 0) -> Array:
    """A view with `axis` moved to just before the axis that is now at `start`."""
    if not (-x.ndim <= axis < x.ndim and -x.ndim <= start <= x.ndim):
        raise errors.IndexError(f"rollaxis: {x.ndim} axes have no axis {axis}, or no place {start} for it.")
    axis, start = axis % x.ndim, start + x.ndim if start < 0 else start
    return _core.moveaxis(x, axis, start - 1 if axis < start else start)
