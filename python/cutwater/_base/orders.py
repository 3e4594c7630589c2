"""NumPy's `order=`. An array that lies in any order is a transposed row-major one."""

from collections.abc import Callable, Sequence
from typing import Protocol

from .. import _core, errors
from .._core import Array
from .types import Order


class Strided(Protocol):
    """One of our arrays, or one of NumPy's."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def itemsize(self) -> int: ...


def letter_of(order: Order, default: str, choices: str = "CFAK") -> str:
    if order is None:
        return default
    if not isinstance(order, str):
        raise errors.TypeError(f"`order` is a letter, got a {type(order).__name__}.")
    if len(order) != 1 or order.upper() not in choices:
        raise errors.ValueError(f"`order` cannot be {order!r}. Choose from: {', '.join(map(repr, choices))}.")
    return order.upper()


def _is_dense(array: Strided, fastest_first: int) -> bool:
    step = array.itemsize
    for length, stride in zip(array.shape[::fastest_first], array.strides[::fastest_first], strict=True):
        if length != 1 and stride != step:
            return 0 in array.shape
        step *= length
    return True


def is_column_major(array: Strided) -> bool:
    return _is_dense(array, 1)


def _by_stride(array: Strided) -> list[int]:
    """An axis that does not move has no place of its own, so others may pass it."""
    steps = [0 if length == 1 else abs(step) for length, step in zip(array.shape, array.strides, strict=True)]
    axes = list(range(len(steps)))
    for start in reversed(range(len(steps))):
        step, place = steps[axes[start]], start
        for inner in range(start + 1, len(steps) if step else 0):
            if steps[axes[inner]] > step:
                place = inner
            elif steps[axes[inner]]:
                break
        axes.insert(place, axes.pop(start))
    return axes


def axis_order(model: Strided, letter: str) -> list[int] | None:
    """The axes from the slowest to the fastest, where 'A' and 'K' follow the model. None means row-major."""
    if letter == "C" or len(model.shape) < 2 or (letter != "F" and _is_dense(model, -1)):
        return None
    if letter == "F" or is_column_major(model):
        return list(reversed(range(len(model.shape))))
    return _by_stride(model) if letter == "K" else None


def restored(permuted: Array, axes: Sequence[int]) -> Array:
    """Undoes `permute_dims` of a new array. The result is no view of another, so it has no `base`."""
    return _core.as_new(_core.permute_dims(permuted, sorted(range(len(axes)), key=axes.__getitem__)))


def made_like(model: Array, letter: str, make: Callable[[Array], Array]) -> Array:
    """What `make` gives for the model, in that order. It gives a row-major array of its argument's shape."""
    axes = None if letter != "F" and model.is_contiguous else axis_order(model, letter)
    return make(model) if axes is None else restored(make(_core.permute_dims(model, axes)), axes)


def lies_in(array: Array, letter: str) -> bool:
    """'A' and 'K' ask for nothing."""
    return array.is_contiguous if letter == "C" else letter != "F" or is_column_major(array)


def laid_out(array: Array, letter: str) -> Array:
    """The array itself if it lies in that order, else a copy that does."""
    return array if lies_in(array, letter) else made_like(array, letter, _core.copy)


def in_reading_order(array: Array, letter: str) -> Array:
    """A view whose row-major order is the array's named order."""
    axes = None if letter == "C" else axis_order(array, letter)
    return array if axes is None else _core.permute_dims(array, axes)
