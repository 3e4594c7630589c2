"""The class of element-wise functions.

A plain call of one that the engine has goes straight there. Any other chooses the types as NumPy does,
converts the operands, and records a formula. Either way the result is deferred, and fuses.
"""

from __future__ import annotations

import inspect
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from .. import _core, errors
from .._base import subclasses
from .._base.arguments import (
    array_of,
    as_rows,
    axes_of,
    axis_of,
    cast,
    constant,
    counting,
    deliver,
    expect_array,
    expect_cast,
    host_of,
    part,
    widened_for,
)
from .._base.orders import laid_out, letter_of
from .._base.types import ArrayLike, Axes, DType, DTypeLike, Operand, Order, Varied, is_complex, kind
from .._core import Array
from . import folding, loops

Result = TypeVar("Result")

_NUMBERS = {bool: np.dtype(bool), int: int, float: float, complex: complex}
_ASSOCIATIVE = {
    *("add", "multiply", "maximum", "minimum", "fmax", "fmin", "gcd", "lcm", "hypot", "logaddexp"),
    *("logaddexp2", "bitwise_and", "bitwise_or", "bitwise_xor", "logical_and", "logical_or", "logical_xor"),
}
_TOTALS = {"add": (_core.sum, _core.cumulative_sum), "multiply": (_core.prod, _core.cumulative_prod)}
_REDUCERS = {
    "maximum": _core.max,
    "minimum": _core.min,
    "fmax": _core.nanmax,
    "fmin": _core.nanmin,
    "logical_and": _core.all,
    "logical_or": _core.any,
}

# Keeps threads that update one `out` by a formula from losing each other's updates.
_updating = threading.RLock()
if hasattr(os, "register_at_fork"):  # Windows never forks.
    os.register_at_fork(
        before=_updating.acquire, after_in_parent=_updating.release, after_in_child=_updating.release
    )


def operand_of(name: str, value: object) -> Operand:
    """An Array or a number. Host arrays are refused, since uploading one in each call would go unnoticed."""
    if isinstance(value, Array) or type(value) in _NUMBERS:
        return value  # type: ignore[return-value]
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic):
        _core.dtype(value.dtype)
        return value
    for number in (int, float, complex):
        if isinstance(value, number):
            return number(value)  # type: ignore[arg-type]
    if hasattr(value, "__cuda_array_interface__"):
        return array_of(value)  # type: ignore[arg-type]
    given = "a host array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
    raise errors.TypeError(
        f"{name}: an operand must be an Array or a number, got {given}. Upload it with cutwater.asarray."
    )


class ufunc(Generic[Result]):
    """A function of each element. Its operands broadcast and promote, and its result is deferred.

    A call takes NumPy's `out`, `where`, `dtype`, `casting`, `signature` and `order`.
    """

    def __init__(
        self,
        name: str,
        types: loops.Loops,
        doc: str,
        formula: Callable[..., Result] | None = None,
        *,
        operation: str | None = None,
        direct: Callable[..., Result] | None = None,
    ) -> None:
        """`operation` is a row of the engine's table. Beside one, `formula` serves complex operands.

        `direct` takes the place of the row's own function, where NumPy's types differ from the engine's.
        """
        self.__name__ = self.name = name
        self.__doc__, self.__module__ = doc, "cutwater"  # Pickles look for it there.
        self.types = loops.listed(types)
        operands, results = self.types[0].split("->")
        self.nin, self.nout = len(operands), len(results)
        self.nargs = self.nin + self.nout
        self.identity = getattr(types, "identity", None)
        self._loops, self._formula, self._operation = types, formula, operation
        self._direct: Callable[..., Any] | None = direct or (getattr(_core, operation) if operation else None)
        self._direct_count = self.nin if operation else -1

    def __repr__(self) -> str:
        return f"<ufunc {self.name!r}>"

    def __reduce__(self) -> str:
        return self.name

    @property
    def __signature__(self) -> inspect.Signature:
        options = list(inspect.signature(self._call).parameters.values())[1:]
        names = ["x"] if self.nin == 1 else [f"x{number + 1}" for number in range(self.nin)]
        operands = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        return inspect.Signature([*operands, *options])

    def __call__(self, *args: Varied, **options: Varied) -> Result:
        is_plain = not options and not (subclasses.count and subclasses.first_instance(args) is not None)
        if is_plain and len(args) == self._direct_count:
            try:
                return self._direct(*args)  # type: ignore[misc, no-any-return]
            except errors.TypeError:
                pass  # There may be a convention for such operands, and otherwise an error below.
        if not self.nin <= len(args) <= self.nargs:
            raise errors.TypeError(f"{self.name} takes {self.nin} operand(s), got {len(args)}.")
        if len(args) > self.nin:
            if "out" in options:
                raise errors.TypeError(f"{self.name} got `out` twice.")
            options["out"] = args[self.nin :] + (None,) * (self.nargs - len(args))
        if unknown := options.keys() - {"out", "where", "casting", "order", "dtype", "subok", "signature"}:
            raise errors.TypeError(f"{self.name} takes no argument named `{unknown.pop()}`.")
        return self._call(args[: self.nin], **options)  # type: ignore[no-any-return]

    def _call(
        self,
        given: Sequence[object],
        out: Array | tuple[Array | None, ...] | None = None,
        *,
        where: Array | bool = True,
        casting: str = "same_kind",
        order: Order = "K",
        dtype: DTypeLike = None,
        subok: bool = True,
        signature: str | tuple[DTypeLike, ...] | None = None,
    ) -> Varied:
        operands = [operand_of(self.name, each) for each in given]
        outs = out if isinstance(out, tuple) else (out,) * self.nout if out is None else (out,)
        if len(outs) != self.nout:
            raise errors.ValueError(f"{self.name} has {self.nout} result(s). Give `out` a tuple of as many.")
        types = self._types(operands, dtype, signature, casting)
        for target, result_type in zip(outs, types[self.nin :], strict=True):
            if target is not None:
                target_type = expect_array(f"{self.name}: `out`", target).dtype
                expect_cast(self.name, result_type, "`out`", target_type, casting)
        is_fixed = dtype is not None or signature is not None
        mask = None if where is True else self._mask(where, [*outs, *operands])
        direct = self._direct if self._formula is None or not is_complex(types[0]) else None
        with _updating:
            if is_fixed:
                operands = [_converted(*pair) for pair in zip(operands, types, strict=False)]
            if direct and (target := outs[0]) is not None and casting != "unsafe":
                _core.apply_into(self._operation or "", tuple(operands), target, mask)
                return target
            results = (direct(*operands),) if direct else self._evaluate(operands, types, outs)
            model = subclasses.first_instance(operands) if subok and subclasses.count else None
            letter = letter_of(order, "K")
            finished = [
                _finished(cast(result, result_type), target, mask, letter, model)
                for result, result_type, target in zip(results, types[self.nin :], outs, strict=True)
            ]
        return finished[0] if self.nout == 1 else tuple(finished)

    def _types(
        self,
        operands: Sequence[Operand],
        dtype: DTypeLike,
        signature: Varied = None,
        casting: str = "same_kind",
    ) -> tuple[DType, ...]:
        if signature is None:
            signature = (None,) * self.nin + (dtype,) * self.nout
        elif dtype is not None:
            raise errors.TypeError(f"{self.name}: give `dtype` or `signature`, and not both.")
        elif isinstance(signature, str):
            signature = signature.replace("->", "")
        wanted = tuple(None if each is None else _core.dtype(each) for each in signature)
        given = tuple(
            each.dtype if isinstance(each, Array | np.generic) else _NUMBERS[type(each)] for each in operands
        )
        return loops.choose(self.name, self._loops, given, wanted, casting)

    def _mask(self, where: Varied, others: Sequence[object]) -> Array:
        mask = array_of(where, next((each for each in others if isinstance(each, Array)), None))
        if kind(mask) != "b":
            raise errors.TypeError(f"{self.name}: `where` holds {mask.dtype}. Give bools, as `mask != 0`.")
        return mask

    def _evaluate(
        self, operands: Sequence[Operand], types: Sequence[DType], outs: Sequence[Array | None]
    ) -> tuple[Array, ...]:
        """A formula is given arrays of the loop's types."""
        assert self._formula
        device = next((each.device for each in [*operands, *outs] if isinstance(each, Array)), None)
        arrays = [
            cast(each, dtype) if isinstance(each, Array) else _core.full((), each, dtype, device, None)
            for each, dtype in zip(operands, types, strict=False)
        ]
        results: Varied = self._formula(*arrays)
        return (results,) if self.nout == 1 else tuple(results)

    def _for_folding(self, method: str, array: Array, dtype: DTypeLike) -> Array:
        """The array in a type that the function both takes and gives."""
        if (self.nin, self.nout) != (2, 1):
            raise errors.ValueError(f"{self.name}.{method} needs a function of two operands with one result.")
        if dtype is None and self.name in _TOTALS and kind(array) in "biu":
            dtype = np.uint64 if kind(array) == "u" else np.int64
        array = cast(array, dtype)
        return cast(array, self._types([array, array], None)[2])

    def _combine(self, x: Array, y: Array) -> Array:
        return self(x, y)  # type: ignore[return-value]

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Array | bool = True,
    ) -> Array:
        """Combines the elements along the axes, from `initial` on, and only `where` a mask holds."""
        name = f"{self.name}.reduce"
        values = array_of(array)
        values = self._for_folding("reduce", widened_for(out, values) if dtype is None else values, dtype)
        axes = axes_of(name, None if values.ndim == 0 and axis in (0, -1) else axis, values.ndim)
        neutral = initial if self.identity is None else np.asarray(self.identity).astype(values.dtype)[()]
        is_empty = any(values.shape[each] == 0 for each in axes)
        if neutral is None and (is_empty or where is not True):
            raise errors.ValueError(f"{name} has no result for no elements. Give `initial`.")
        if len(axes) > 1 and self.name not in _ASSOCIATIVE:
            raise errors.ValueError(f"{name} depends on the order of the elements. Give one axis.")
        if where is not True:
            if self.name not in _ASSOCIATIVE:
                raise errors.ValueError(f"{name} cannot leave elements out. Select them first.")
            values = _core.where(self._mask(where, [values]), values, constant(neutral, values.dtype, values))
        result, kept_shape = self._reduced(values, axes, neutral if is_empty else initial)
        return deliver(name, result.reshape(kept_shape) if keepdims else result, out)

    def _reduced(self, values: Array, axes: tuple[int, ...], first: Varied) -> tuple[Array, tuple[int, ...]]:
        kept_shape = tuple(1 if axis in axes else length for axis, length in enumerate(values.shape))
        if self.name in _TOTALS:
            result = _TOTALS[self.name][0](values, axes, False, values.dtype)
        elif self.name in _REDUCERS and values.size and not is_complex(values):
            result = _REDUCERS[self.name](values, axes, False)
        else:
            rows, _ = as_rows(self.name, values, axes)
            if first is not None:
                rows = _core.concat([constant(first, rows.dtype, rows, (*rows.shape[:-1], 1)), rows], -1)
            return folding.reduce_rows(self._combine, rows, self.name in _ASSOCIATIVE), kept_shape
        return result if first is None else self._combine(
            constant(first, result.dtype, result), result
        ), kept_shape

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: Array | None = None
    ) -> Array:
        """Each element combined with all those before it along the axis."""
        name = f"{self.name}.accumulate"
        values = array_of(array)
        values = self._for_folding("accumulate", widened_for(out, values) if dtype is None else values, dtype)
        axis = axis_of(name, axis, values.ndim)
        if self.name in _TOTALS and kind(values) != "b":
            return deliver(name, _TOTALS[self.name][1](values, axis, values.dtype, False), out)
        return deliver(name, folding.accumulate(self._combine, values, axis, self.name in _ASSOCIATIVE), out)

    def reduceat(
        self,
        array: ArrayLike,
        indices: ArrayLike,
        axis: int = 0,
        dtype: DTypeLike = None,
        out: Array | None = None,
    ) -> Array:
        """Combines the elements from each index up to the next. If that is no greater, it gives one."""
        name = f"{self.name}.reduceat"
        values = self._for_folding("reduceat", array_of(array), dtype)
        axis = axis_of(name, axis, values.ndim)
        starts, length = cast(array_of(indices, values), np.int64), values.shape[axis]
        if starts.ndim != 1:
            raise errors.ValueError(f"{name}: the indices have the shape {starts.shape}. Give a vector.")
        if ((starts < 0) | (starts >= length)).any():
            raise errors.IndexError(f"{name}: an index is out of range for axis {axis}, of length {length}.")
        ends = _core.concat([starts[1:], constant(length, np.int64, starts, min(starts.size, 1))], 0)
        lengths = _core.maximum(ends - starts, 1)
        if self.name in _ASSOCIATIVE or starts.size == 0:
            return deliver(
                name,
                folding.reduce_ranges(
                    self._combine, values, axis, starts, lengths, int(lengths.max(initial=1))
                ),
                out,
            )
        ranges = map(slice, host_of(starts).tolist(), host_of(starts + lengths).tolist())
        return deliver(
            name, _core.stack([self.reduce(part(values, axis, each), axis) for each in ranges], axis), out
        )

    def outer(self, a: ArrayLike, b: ArrayLike, /, **options: Varied) -> Result:
        """The function of each element of `a` with each of `b`."""
        if self.nin != 2:
            raise errors.ValueError(f"{self.name}.outer needs a function of two operands.")
        first = array_of(a, b if isinstance(b, Array) else None)
        second = array_of(b, first)
        return self(first[(..., *[None] * second.ndim)], second, **options)

    def at(self, a: Array, indices: Varied, b: ArrayLike | None = None, /) -> None:
        """Applies the function in place at `a[indices]`, once for each time that an index occurs."""
        expect_array(f"{self.name}.at", a)
        if (b is None) != (self.nin == 1) or self.nout != 1:
            raise errors.ValueError(f"{self.name}.at needs {self.nin} operand(s) and one result.")
        if self.name == "add" and b is not None:
            _core.scatter_add(a, indices, b)
            return
        positions = counting(a.size, a).reshape(a.shape)[indices]
        if positions.size == 0:
            return
        values = positions if b is None else array_of(b, a)
        if b is not None:
            loop = self._types([a, b if isinstance(b, int | float | complex) else values], None)
            values = cast(values, loop[1])
        values = _core.broadcast_to(values, positions.shape).reshape(-1)
        if self.name == "subtract":
            _core.scatter_add(a, indices, -values.reshape(positions.shape))
            return
        combine = self._combine if b is not None else lambda x, _: self(x)
        with _updating:
            folding.update_at(combine, a, positions.reshape(-1), values, self.name in _ASSOCIATIVE)  # type: ignore[arg-type]


def _converted(operand: Operand, dtype: DType) -> Operand:
    if isinstance(operand, Array):
        return cast(operand, dtype)
    if dtype.kind == "O":  # NumPy compares with a Python integer as it is.
        return operand
    number: Varied = (
        dtype.type(operand) if isinstance(operand, int) else np.asarray(operand).astype(dtype)[()]
    )
    return number  # type: ignore[no-any-return]


def _finished(
    result: Array, out: Array | None, mask: Array | None, letter: str, model: Array | None
) -> Array:
    if out is not None:
        result = _core.broadcast_to(cast(result, out.dtype), out.shape)
        out[...] = result if mask is None else _core.where(mask, result, out)
        return out
    if mask is not None:
        result = _core.where(mask, result, constant(0, result.dtype, result))
    result = laid_out(result, letter)
    return result if model is None else subclasses.as_class(result, type(model), model)
