"""Elements picked and written by indices and masks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from .. import _core, errors
from .._base.arguments import (
    along,
    array_of,
    arrays_of,
    axis_of,
    cast,
    constant,
    counting,
    deliver,
    expect_array,
    expect_cast,
    flat_key,
    integers,
    one_of,
)
from .._base.orders import letter_of
from .._base.types import INT64, ArrayLike, Operand, Order, Shape, Varied, kind
from .._core import Array
from .._ufuncs.ufunc import operand_of
from .views import broadcast_arrays, ravel

# fmt: off
__all__ = [
    "argwhere", "choose", "compress", "copyto", "extract", "flatnonzero", "ix_", "nonzero", "place", "put",
    "put_along_axis", "putmask", "ravel_multi_index", "scatter_add", "select", "take", "take_along_axis",
    "unravel_index", "where",
]
# fmt: on


def _integers_of(name: str, indices: ArrayLike, beside: Array | None = None) -> Array:
    array = array_of(indices, beside)
    if kind(array) not in "biu" and (array.size or isinstance(indices, Array | np.ndarray)):
        raise errors.TypeError(
            f"{name}: the indices are {array.dtype}. Convert them to integers with astype."
        )
    return cast(array, INT64)


def _in_range(name: str, indices: Array, length: int, mode: str) -> Array:
    one_of(f"{name}: `mode`", mode, ("raise", "wrap", "clip"))
    if mode == "raise" or length == 0:
        return indices
    return indices % length if mode == "wrap" else _core.clip(indices, 0, length - 1, None)


def take(
    a: ArrayLike, indices: Varied, axis: int | None = None, out: Array | None = None, mode: str = "raise"
) -> Array:
    """The elements at `indices` along an axis, or of the flattened array, deferred."""
    array = array_of(a, indices if isinstance(indices, Array) else None)
    if array.ndim == 0 and axis in (0, -1):
        axis = None
    if mode != "raise":
        length = array.size if axis is None else array.shape[axis_of("take", axis, array.ndim)]
        indices = _in_range("take", _integers_of("take", indices, array), length, mode)
    return deliver("take", _core.take(array, indices, axis), out)


def take_along_axis(a: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    """One element along `axis` for each of `indices`, whose other axes broadcast with those of `a`."""
    return _core.take_along_axis(array_of(a), indices, axis)


def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int | None = -1) -> None:
    """Assigns to the elements that `take_along_axis` reads."""
    _core.put_along_axis(arr, indices, values, axis)


def scatter_add(a: Array, slices: Varied, value: ArrayLike) -> None:
    """As `a[slices] += value`, but an index that repeats adds each of its values.

    The last bits of a floating-point sum may differ between runs.
    """
    _core.scatter_add(a, slices, value)


def _cycled(values: ArrayLike, positions: Array, target: Array) -> Array | None:
    """The values, repeated as far as the positions go. None if there are none."""
    if isinstance(values, int | list | tuple):  # These have no type to be cast from, and must fit.
        values = _core.asarray(values, target.dtype, target.device, None, None)
    vector = ravel(array_of(values, target))
    if vector.size <= 1:
        return cast(vector.reshape(()), target.dtype) if vector.size else None
    return cast(vector, target.dtype)[positions % vector.size]


def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Writes `v`, repeated as needed, at positions of the flattened array."""
    target = expect_array("put", a)
    positions = _in_range("put", ravel(_integers_of("put", ind, target)), target.size, mode)
    if (values := _cycled(v, counting(positions.size, target), target)) is not None:
        view, key = flat_key(target, positions)
        view[key] = values


def _mask_for(name: str, mask: ArrayLike, target: Array) -> Array:
    chosen = cast(array_of(mask, expect_array(name, target)), bool)
    if chosen.size != target.size:
        raise errors.ValueError(
            f"{name}: the mask has {chosen.size} elements, and the array {target.size}. They must be equal."
        )
    return chosen.reshape(target.shape)


def putmask(a: Array, mask: ArrayLike, values: ArrayLike) -> None:
    """Where the mask holds, writes the element of `values`, repeated, at the same row-major position."""
    chosen = _mask_for("putmask", mask, a)
    if isinstance(values, Array):
        expect_cast("putmask", values.dtype, "`a`", a.dtype, "safe")
    if isinstance(values, Array) and values.shape == a.shape:
        a[...] = _core.where(chosen, cast(values, a.dtype), a)
    elif (repeated := _cycled(values, counting(a.size, a).reshape(a.shape), a)) is not None:
        a[...] = _core.where(chosen, repeated, a)


def place(arr: Array, mask: ArrayLike, vals: ArrayLike) -> None:
    """Writes `vals` in turn, repeated as needed, where the mask holds."""
    chosen = _mask_for("place", mask, arr)
    turns = (_core.cumulative_sum(ravel(chosen), 0, None, False) - 1).reshape(arr.shape)
    if (values := _cycled(vals, turns, arr)) is not None:
        arr[...] = _core.where(chosen, values, arr)
    elif chosen.any():
        raise errors.ValueError("place: there are no values to write. Give at least one.")


def copyto(dst: Array, src: ArrayLike, casting: str = "same_kind", where: ArrayLike | None = None) -> None:
    """Writes `src`, broadcast, to `dst`: everywhere, or where a mask holds."""
    target = expect_array("copyto", dst)
    value: Varied = src if isinstance(src, int | float | complex | np.generic) else array_of(src, target)
    expect_cast(
        "copyto",
        _core.result_type(target, value)
        if type(value) in (int, float, complex)
        else _core.result_type(value),
        "`dst`",
        target.dtype,
        casting,
    )
    if isinstance(value, Array):
        value = cast(_core.to_device(value, target.device, None), target.dtype)
    else:
        value = target.dtype.type(value) if type(value) is int else np.asarray(value).astype(target.dtype)[()]
    if where is None or where is True:
        target[...] = value
        return
    if kind(mask := array_of(where, target)) != "b":
        raise errors.TypeError(f"copyto: `where` holds {mask.dtype}. Give bools, as `mask != 0`.")
    _core.apply_into("where", (mask, value, target), target, None)


def where(
    condition: ArrayLike, x: ArrayLike | None = None, y: ArrayLike | None = None, /, out: Array | None = None
) -> Varied:
    """`x` where the condition holds and `y` elsewhere, deferred. Of a condition alone, its `nonzero`."""
    if x is None or y is None:
        if x is not y:
            raise errors.ValueError("where: give both `x` and `y`, or neither.")
        return nonzero(condition)
    if out is None:
        try:
            return _core.where(condition, x, y)  # type: ignore[arg-type]
        except errors.TypeError:
            pass  # A list, or another library's array.
    beside = next((each for each in (condition, x, y) if isinstance(each, Array)), None)
    operands = tuple(
        array_of(each, beside) if isinstance(each, list | tuple) else operand_of("where", each)
        for each in (condition, x, y)
    )
    if out is None:
        return _core.where(*operands)
    expect_cast("where", _core.result_type(*operands[1:]), "`out`", expect_array("where: `out`", out).dtype)
    _core.apply_into("where", operands, out, None)
    return out


def _promoted(values: Iterable[ArrayLike], beside: Array) -> list[Array]:
    """In one type, which a Python number does not widen."""
    given: list[Varied] = [each if np.isscalar(each) else array_of(each, beside) for each in values]
    dtype = _core.result_type(*given)
    return [cast(each, dtype) if isinstance(each, Array) else constant(each, dtype, beside) for each in given]


def select(condlist: Sequence[Array], choicelist: Sequence[Operand], default: Operand = 0) -> Array:
    """For each element, the choice of the first condition that holds, or else `default`."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise errors.ValueError("select: give a choice for each condition, and at least one.")
    conditions = arrays_of(condlist)
    if any(kind(each) != "b" for each in conditions):
        raise errors.TypeError("select: each condition must hold bools. Compare, as in `x != 0`.")
    result, *choices = _promoted([default, *choicelist], conditions[0])
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        result = _core.where(condition, choice, result)
    return result


def choose(
    a: ArrayLike, choices: Array | Iterable[ArrayLike], out: Array | None = None, mode: str = "raise"
) -> Array:
    """For each element, that of the array which `a` names by its number. In the mode 'raise' it waits."""
    numbers = _integers_of("choose", a, choices if isinstance(choices, Array) else None)
    if not isinstance(choices, Array):
        choices = _core.stack(broadcast_arrays(*_promoted(choices, numbers)), 0)
    if mode == "raise" and ((numbers < 0) | (numbers >= len(choices))).any():
        raise errors.ValueError(
            f"choose: a number is not one of {len(choices)} choices. Use the mode 'wrap' or 'clip'."
        )
    numbers = _in_range("choose", numbers, len(choices), mode)
    shape = _core.broadcast_shapes(numbers.shape, choices.shape[1:])
    options = _core.broadcast_to(_core.moveaxis(choices, 0, -1), (*shape, len(choices)))
    picked = _core.take_along_axis(options, _core.broadcast_to(numbers, shape)[..., None], -1)
    return deliver("choose", picked.reshape(shape), out)


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: Array | None = None) -> Array:
    """The slices along the axis at which a vector is nonzero. Waits."""
    chosen, array = arrays_of([condition, a])
    if chosen.ndim != 1:
        raise errors.ValueError(f"compress: the condition has the shape {chosen.shape}. Give a vector.")
    return take(array, flatnonzero(chosen), axis, out)


def extract(condition: ArrayLike, a: ArrayLike) -> Array:
    """The elements at which the condition is nonzero, with both flattened. Waits."""
    chosen, array = arrays_of([condition, a])
    return compress(ravel(chosen), ravel(array))


def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    """The coordinates of the nonzero elements, as one array for each axis. Waits for their number."""
    return _core.nonzero(array_of(a))


def flatnonzero(a: ArrayLike) -> Array:
    """The positions of the nonzero elements in the flattened array. Waits for their number."""
    try:
        return _core.nonzero(array_of(a).reshape(-1))[0]
    except errors.CaptureError as error:
        raise errors.CaptureError(str(error).replace("nonzero", "flatnonzero", 1)) from None


def argwhere(a: ArrayLike) -> Array:
    """The coordinates of the nonzero elements, one element to a row. Waits for their number."""
    return _core.argwhere(array_of(a))


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """The vectors of indices or bools, shaped so that together they pick every combination."""
    vectors = arrays_of(args)
    if any(vector.ndim != 1 for vector in vectors):
        raise errors.ValueError("ix_: each index must be a vector.")
    vectors = [
        flatnonzero(each) if kind(each) == "b" else each if each.size else cast(each, INT64)
        for each in vectors
    ]
    return tuple(along(vector, axis, len(args)) for axis, vector in enumerate(vectors))


def ravel_multi_index(
    multi_index: Varied, dims: Shape, mode: str | Sequence[str] = "raise", order: Order = "C"
) -> Array:
    """The position in the flattened array for each set of coordinates. In the mode 'raise' it waits."""
    name = "ravel_multi_index"
    lengths = integers(f"{name}: a length", dims)
    coordinates = [_integers_of(name, each) for each in arrays_of(multi_index)]
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not len(coordinates) == len(lengths) == len(modes) or not lengths or math.prod(lengths) >> 63:
        raise errors.ValueError(f"{name}: give a coordinate for each axis of a shape that an array can have.")
    axes = list(zip(coordinates, lengths, modes, strict=True))
    position: Varied = 0
    for index, length, each_mode in axes if letter_of(order, "C", "CF") == "C" else axes[::-1]:
        if (each_mode == "raise" or length == 0) and ((index < 0) | (index >= length)).any():
            raise errors.ValueError(
                f"{name}: a coordinate is outside the shape {lengths}. Use the mode 'wrap' or 'clip'."
            )
        position = position * length + _in_range(name, index, length, each_mode)
    return position  # type: ignore[no-any-return]


def unravel_index(
    indices: ArrayLike, shape: Shape | None = None, order: Order = "C", *, dims: Shape | None = None
) -> tuple[Array, ...]:
    """The coordinates for each position in the flattened array. Waits, to check them."""
    rest = _integers_of("unravel_index", indices)
    lengths = integers("unravel_index: a length", dims if shape is None else shape)
    if ((rest < 0) | (rest >= math.prod(lengths))).any():
        raise errors.ValueError(f"unravel_index: a position is outside the shape {lengths}.")
    fastest_first = -1 if letter_of(order, "C", "CF") == "C" else 1
    coordinates = []
    for length in lengths[::fastest_first]:
        coordinates.append(rest % length)
        rest = rest // length
    return tuple(coordinates[::fastest_first])
