"""`ndarray(...)`, and what a subclass needs to keep its class."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from .. import _core, errors
from .._base import subclasses
from .._base.arguments import integers
from .._base.orders import letter_of
from .._base.types import FLOAT64, DeviceLike, DTypeLike, Order, Shape, StreamLike, Varied
from .._core import Array
from .._functions.creation import empty
from .pointers import MemoryPointer

_OPERATORS = [
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
]
_KEEPING_THE_CLASS = [
    *(f"__{side}{name}__" for name in _OPERATORS for side in ("", "r")),
    *(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert")),
    *("__getitem__", "__copy__", "__deepcopy__", "astype", "clip", "conj", "conjugate", "copy", "diagonal"),
    *("flatten", "ravel", "repeat", "reshape", "round", "squeeze", "swapaxes", "take", "transpose"),
    *("T", "mT"),
]


def _over_memory(
    pointer: MemoryPointer, shape: tuple[int, ...], dtype: DTypeLike, strides: Shape | None, letter: str
) -> Array:
    size = _core.dtype(dtype).itemsize
    if not isinstance(pointer, MemoryPointer):
        raise errors.TypeError(
            "ndarray: `memptr` wants a MemoryPointer. For other memory, use asarray or from_dlpack."
        )
    if strides is None:
        lengths = shape[::-1] if letter == "F" else shape
        array = pointer._bytes(size * math.prod(shape)).view(dtype).reshape(lengths)
        return array.T if letter == "F" else array
    steps = integers("ndarray: a stride", strides)
    if len(steps) != len(shape) or any(step % size for step in steps):
        raise errors.ValueError(
            f"ndarray: give a stride for each of {len(shape)} axes, in multiples of {size} bytes."
        )
    try:
        return _core.as_strided(pointer._bytes(0).view(dtype), shape, [step // size for step in steps], 0)
    except errors.IndexError as error:
        raise errors.ValueError(f"ndarray: {error}") from None


def create(
    cls: type[Array],
    shape: Shape,
    dtype: DTypeLike = float,
    memptr: MemoryPointer | None = None,
    strides: Shape | None = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """An unset array, or one over the memory at a pointer, with `strides` in bytes."""
    letter = letter_of(order, "C", "CF")
    if memptr is None and strides is None:
        return subclasses.as_class(empty(shape, dtype, letter, device=device, stream=stream), cls, None)
    dtype, lengths = FLOAT64 if dtype is None else dtype, integers("ndarray: a length", shape)
    pointer = empty(lengths, dtype, device=device, stream=stream).data if memptr is None else memptr
    return subclasses.as_class(
        _core.as_new(_over_memory(pointer, lengths, dtype, strides, letter)), cls, None
    )


def _keeping_the_class(method: Callable[..., Varied]) -> Callable[..., Varied]:
    def call(self: Array, *args: Varied, **kwargs: Varied) -> Varied:
        result = method(self, *args, **kwargs)
        is_new = type(result) is Array and not any(result is each for each in (*args, *kwargs.values()))
        return subclasses.as_class(result, type(self), self) if is_new else result

    return functools.update_wrapper(call, method, ("__doc__",), ())


def prepare_subclass(cls: type[Array]) -> None:
    """Only subclasses pay for keeping their class, since only they get these methods."""
    subclasses.count += 1
    for name in _KEEPING_THE_CLASS:
        if (inherited := getattr(Array, name)) is getattr(cls, name):
            is_method = callable(inherited)
            setattr(
                cls,
                name,
                _keeping_the_class(inherited)
                if is_method
                else property(_keeping_the_class(inherited.__get__)),
            )
