"""Other shapes and axes over the same elements."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, arrays_of, axes_of, axis_of, integer, integers, one_of, part
from .._base.orders import in_reading_order, letter_of
from .._base.types import ArrayLike, Axes, Order, Shape, Varied
from .._core import Array

# fmt: off
__all__ = [
    "array_split", "as_strided", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast", "broadcast_arrays",
    "broadcast_shapes", "broadcast_to", "diagonal", "dsplit", "expand_dims", "flip", "fliplr", "flipud",
    "hsplit", "matrix_transpose", "moveaxis", "ndim", "permute_dims", "ravel", "reshape", "rollaxis", "rot90",
    "shape", "size", "sliding_window_view", "split", "squeeze", "swapaxes", "transpose", "unstack", "vsplit",
]
# fmt: on


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The length of each axis."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: Axes = None) -> int:
    """The number of elements, in all or along the given axes."""
    lengths = shape(a)
    return math.prod(lengths[each] for each in axes_of("size", axis, len(lengths)))


def reshape(
    a: ArrayLike,
    shape: Shape | None = None,
    order: Order = "C",
    *,
    newshape: Shape | None = None,
    copy: bool | None = None,
) -> Array:
    """The elements in a new shape, in which one length may be -1.

    By default this copies only where no view exists; `copy` forces or forbids a copy.
    """
    array = array_of(a)
    if copy is not None:
        one_of("reshape: `copy`", copy, (None, True, False))
        copy = bool(copy)
    wanted: Varied = newshape if shape is None else shape
    if type(wanted) is Array:
        wanted = integers("reshape: a length", wanted)
    letter = "C" if order == "C" else letter_of(order, "C", "CFA")
    if letter == "C" or (letter == "A" and in_reading_order(array, "A") is array):
        return _core.reshape(array, wanted, copy)
    return _core.reshape(array.T, integers("reshape: a length", wanted)[::-1], copy).T


def ravel(a: ArrayLike, order: Order = "C") -> Array:
    """The elements as a contiguous vector: a view where they already lie so, else a copy."""
    return _core.ravel(in_reading_order(array_of(a), letter_of(order, "C")))


def transpose(a: ArrayLike, axes: Axes = None) -> Array:
    """A view with the axes in the given order, or in reverse."""
    return array_of(a).T if axes is None else _core.permute_dims(array_of(a), axes)


permute_dims = transpose


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return array_of(x).mT


def moveaxis(a: ArrayLike, source: Shape, destination: Shape) -> Array:
    """A view with the `source` axes moved to `destination`."""
    return _core.moveaxis(array_of(a), source, destination)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    """A view with `axis` moved to just before the axis that is now at `start`."""
    array = array_of(a)
    axis = axis_of("rollaxis", axis, array.ndim)
    start = start if start == array.ndim else axis_of("rollaxis", start, array.ndim)
    return _core.moveaxis(array, axis, start - 1 if axis < start else start)


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    return _core.swapaxes(
        array_of(a), integer("swapaxes: an axis", axis1), integer("swapaxes: an axis", axis2)
    )


def expand_dims(a: ArrayLike, axis: Shape = 0) -> Array:
    """A view with axes of length one at these positions of the result."""
    return _core.expand_dims(array_of(a), axis)


def squeeze(a: ArrayLike, axis: Axes = None) -> Array:
    """A view without the given axes, or without all of length one."""
    array = array_of(a)
    return _core.squeeze(array, None if array.ndim == 0 and axis in (0, -1) else axis)


def _with_rank(rank: int, values: tuple[ArrayLike, ...]) -> Varied:
    views = []
    for array in arrays_of(values):
        view = array if array.ndim >= min(rank, 2) else array[(None,) * (min(rank, 2) - array.ndim)]
        views.append(view[..., None] if view.ndim < rank else view)
    return views[0] if len(views) == 1 else tuple(views)


def atleast_1d(*arys: ArrayLike) -> Varied:
    """Each array, with an axis added if it has none."""
    return _with_rank(1, arys)


def atleast_2d(*arys: ArrayLike) -> Varied:
    """Each array, with leading axes added until it has two."""
    return _with_rank(2, arys)


def atleast_3d(*arys: ArrayLike) -> Varied:
    """Each array with three axes or more. A vector runs along the second, and a matrix gains a third."""
    return _with_rank(3, arys)


def broadcast_to(array: ArrayLike, shape: Shape, subok: bool = False) -> Array:
    """A view that repeats elements to fill `shape`. It cannot be written."""
    return _core.broadcast_to(array_of(array), shape)


def broadcast_shapes(*args: Shape) -> tuple[int, ...]:
    """The shape that operands of these shapes give."""
    return functools.reduce(_core.broadcast_shapes, args, ())


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    """Views of the arrays, broadcast against each other."""
    arrays = arrays_of(args)
    common = broadcast_shapes(*(array.shape for array in arrays))
    return tuple(array if array.shape == common else _core.broadcast_to(array, common) for array in arrays)


class broadcast:
    """The `shape`, `size` and `nd` that some arrays broadcast to, and their views as `values`."""

    def __init__(self, *arrays: ArrayLike) -> None:
        self.values = broadcast_arrays(*arrays)
        self.shape = broadcast_shapes(*(view.shape for view in self.values))
        self.size, self.numiter = math.prod(self.shape), len(arrays)
        self.nd = self.ndim = len(self.shape)

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return zip(*map(ravel, self.values), strict=True)


def flip(m: ArrayLike, axis: Axes = None) -> Array:
    """A view with the given axes, or all, reversed."""
    return _core.flip(array_of(m), axis)


def flipud(m: ArrayLike) -> Array:
    """A view with the first axis reversed."""
    return flip(m, 0)


def fliplr(m: ArrayLike) -> Array:
    """A view with the second axis reversed."""
    return flip(m, 1)


def rot90(m: ArrayLike, k: int = 1, axes: Shape = (0, 1)) -> Array:
    """A view turned by `k` right angles, from the first of `axes` towards the second."""
    array = array_of(m)
    if len(plane := axes_of("rot90", axes, array.ndim)) != 2:
        raise errors.ValueError(f"rot90: the axes {axes} are no plane. Name two.")
    turns = integer("rot90: `k`", k) % 4
    flipped = _core.flip(array, [(), plane[1:], plane, plane[:1]][turns])
    return _core.swapaxes(flipped, *plane) if turns % 2 else flipped


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A view of a diagonal of the matrices in two axes. It runs along the result's last axis."""
    return _core.diagonal(array_of(a), offset, axis1, axis2)


def as_strided(x: Array, shape: Shape, strides: Shape, offset: int = 0) -> Array:
    """Any view of the array's storage. `strides` and `offset` count elements, from its first one.

    Raises IndexError if the view would reach outside the storage.
    """
    return _core.as_strided(x, shape, strides, offset)


def sliding_window_view(
    x: ArrayLike, window_shape: Shape, axis: Axes = None, *, subok: bool = False, writeable: bool = False
) -> Array:
    """A view of each window over the axes, with its own axes last. Overlapping ones cannot be written.

    `(sliding_window_view(x, k.shape) * k).sum((-2, -1))` is one launch, with no temporary.
    """
    return _core.sliding_window_view(array_of(x), window_shape, axis)


def unstack(x: ArrayLike, /, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along the axis, without that axis."""
    array = array_of(x)
    axis = axis_of("unstack", axis, array.ndim)
    return tuple(part(array, axis, position) for position in range(array.shape[axis]))


def array_split(ary: ArrayLike, indices_or_sections: Varied, axis: int = 0) -> list[Array]:
    """As `split`, but the first pieces may be longer by one than the rest."""
    array = array_of(ary)
    axis = axis_of("split", axis, array.ndim)
    if ndim(indices_or_sections) != 0:
        cuts = integers("split: a position", indices_or_sections)
        return [part(array, axis, slice(*ends)) for ends in zip((0, *cuts), (*cuts, None), strict=True)]
    if (count := int(indices_or_sections)) < 1:
        raise errors.ValueError(f"split: there cannot be {count} pieces. Ask for at least one.")
    try:
        pieces = [array] * count
    except MemoryError:
        raise errors.OutOfMemoryError(f"split: the host cannot hold {count} pieces. Ask for fewer.") from None
    length, longer = divmod(array.shape[axis], count)
    for number in range(count):
        start = number * length + min(number, longer)
        pieces[number] = part(array, axis, slice(start, start + length + (number < longer)))
    return pieces


def split(ary: ArrayLike, indices_or_sections: Varied, axis: int = 0) -> list[Array]:
    """Views of a number of equal pieces, or of the pieces between the given positions."""
    length = size(ary, axis)
    if ndim(indices_or_sections) == 0 and indices_or_sections > 0 and length % indices_or_sections != 0:
        raise errors.ValueError(
            f"split: a length of {length} gives no {indices_or_sections} equal pieces. Use array_split."
        )
    return array_split(ary, indices_or_sections, axis)


def _split(name: str, ary: ArrayLike, sections: Varied, axis: int, least_rank: int) -> list[Array]:
    if ndim(ary) < least_rank:
        raise errors.ValueError(
            f"{name}: the shape {shape(ary)} has fewer than {least_rank} axes. Reshape it first."
        )
    return split(ary, sections, axis)


def vsplit(ary: ArrayLike, indices_or_sections: Varied) -> list[Array]:
    """`split` along the first axis of a matrix."""
    return _split("vsplit", ary, indices_or_sections, axis=0, least_rank=2)


def hsplit(ary: ArrayLike, indices_or_sections: Varied) -> list[Array]:
    """`split` along the second axis, or the only one."""
    return _split("hsplit", ary, indices_or_sections, axis=1 if ndim(ary) > 1 else 0, least_rank=1)


def dsplit(ary: ArrayLike, indices_or_sections: Varied) -> list[Array]:
    """`split` along the third axis."""
    return _split("dsplit", ary, indices_or_sections, axis=2, least_rank=3)
