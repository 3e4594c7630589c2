"""Users' Python functions, applied to pieces of an array."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, axis_of, cast, constant, integers
from .._base.types import ArrayLike, Shape, Varied
from .._core import Array

__all__ = ["apply_along_axis", "apply_over_axes", "clear_memo", "fuse", "memoize", "piecewise"]

_Function = TypeVar("_Function", bound=Callable[..., object])

_memos: list[dict[object, object]] = []


def apply_along_axis(
    func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Varied, **kwargs: Varied
) -> Array:
    """The function of each line along the axis, with its results' axes in that one's place."""
    array = array_of(arr)
    axis = axis_of("apply_along_axis", axis, array.ndim)
    lines = _core.moveaxis(array, axis, -1)
    if 0 in lines.shape[:-1]:
        raise errors.ValueError(
            f"apply_along_axis: the shape {array.shape} has no line, so the result's is unknown."
        )
    results = [
        array_of(func1d(lines[(*index, ...)], *args, **kwargs), array)
        for index in np.ndindex(lines.shape[:-1])
    ]
    first = results[0]
    stacked = _core.stack([cast(each, first.dtype) for each in results], 0).reshape(
        lines.shape[:-1] + first.shape
    )
    return _core.moveaxis(stacked, range(-first.ndim, 0), range(axis, axis + first.ndim))


def apply_over_axes(func: Callable[[Array, int], Array], a: ArrayLike, axes: Shape) -> Array:
    """`func(a, axis)` for each axis in turn. An axis that it removes is put back."""
    result = array_of(a)
    rank = result.ndim
    for axis in integers("apply_over_axes: an axis", axes):
        axis = axis_of("apply_over_axes", axis, rank)
        result = func(result, axis)
        if result.ndim not in (rank, rank - 1):
            raise errors.ValueError(
                "apply_over_axes: the function is not returning an array of the correct shape."
            )
        result = result if result.ndim == rank else _core.expand_dims(result, axis)
    return result


def piecewise(
    x: ArrayLike, condlist: Varied, funclist: Sequence[Varied] | Array, *args: Varied, **kw: Varied
) -> Array:
    """For each element, the number or function of the last condition that holds. One more is the default."""
    array = array_of(x)
    is_single = np.isscalar(condlist) or (array.ndim != 0 and np.ndim(condlist[0]) == 0)
    conditions = [cast(array_of(each, array), bool) for each in ([condlist] if is_single else condlist)]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~functools.reduce(_core.bitwise_or, conditions))
    if len(funclist) != len(conditions):
        raise errors.ValueError(
            f"piecewise: give {len(conditions)} functions, one for each condition, or one more."
        )
    result = constant(0, array.dtype, array, array.shape)
    for condition, piece in zip(conditions, funclist, strict=True):
        chosen = _core.broadcast_to(condition, array.shape)
        if callable(piece):
            result[chosen] = piece(array[chosen], *args, **kw)
        else:
            result = _core.where(chosen, cast(array_of(piece, array), array.dtype), result)
    return result


class fuse(_core.FuseScope):
    """A `with` block in which this thread defers and fuses operations on borrowed memory too.

    The memory's owner must leave it alone until the block ends. As CuPy's decorator, with or without
    brackets, it gives the function as it is, since arrays fuse by themselves.
    """

    def __new__(
        cls, function: Callable[..., object] | None = None, /, *, kernel_name: str | None = None
    ) -> Varied:
        return super().__new__(cls) if function is None else function

    def __init__(self, function: None = None, /, *, kernel_name: str | None = None) -> None:
        super().__init__()

    def __call__(self, function: _Function) -> _Function:
        return function


def memoize(for_each_device: bool = False) -> Callable[[_Function], _Function]:
    """A decorator that remembers a function's result for its arguments, and if asked, the current device."""

    def decorate(function: Varied) -> Varied:
        _memos.append(memo := {})

        @functools.wraps(function)
        def remembering(*args: object, **kwargs: object) -> object:
            key = _core.Device.current() if for_each_device else None, args, frozenset(kwargs.items())
            if key not in memo:
                memo[key] = function(*args, **kwargs)
            return memo[key]

        return remembering

    return decorate


def clear_memo() -> None:
    """Makes every function that has `memoize` forget its results."""
    for memo in _memos:
        memo.clear()
