"""A stand-in for cutwater that runs each line at once, in NumPy, and says what a download may hold.

An array is a NumPy array of cells, so NumPy decides what views share and what writes change. A cell has a
value, a radius (see `bounds`) and an origin: the serial number of the computed element that it is a copy of.

Origins check that an array has one value. When a download shows a copy of some element, we know the bits that
cutwater gave that element. A second run of the model is told them, and goes on from those bits with no
radius. All that exact operations then make of that element, before the download or after it, has to match
exactly.
"""

from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import numpy as np

from . import bounds
from .bounds import Ball

NO_ORIGIN = 0


def cells_of(value, radius=0.0, origin=NO_ORIGIN):
    cells = np.empty(value.shape, [("value", value.dtype), ("radius", "f8"), ("origin", "i8")])
    cells["value"], cells["radius"], cells["origin"] = value, radius, origin
    return cells


def forget(cells, where=...):
    cells["radius"][where], cells["origin"][where] = np.inf, NO_ORIGIN


def allows(expected, got):
    """Which elements of `got` lie in their balls."""
    value, radius = expected
    with np.errstate(all="ignore"):
        near = (radius > 0) & (abs(Ball(got, 0).wide - expected.wide) <= radius)
    return near | (radius == np.inf) | (got == value) | (np.isnan(got) & np.isnan(value))


def operators(name):
    """The plain, reflected and in-place forms."""

    def in_place(self, other):
        if not self.is_element:
            return getattr(self.model, name)(self, other, out=self)
        result = getattr(self.model, name)(self, other)
        return result[()] if result.ndim == 0 else result

    return (
        lambda self, other: getattr(self.model, name)(self, other),
        lambda self, other: getattr(self.model, name)(other, self),
        in_place,
    )


class Array:
    def __init__(self, model, cells, is_element=False):
        self.model, self.cells, self.is_element = model, cells, is_element
        self.shape, self.ndim, self.size = cells.shape, cells.ndim, cells.size
        self.ball = Ball(cells["value"], cells["radius"])
        self.dtype = self.ball.dtype

    __add__, __radd__, __iadd__ = operators("add")
    __sub__, __rsub__, __isub__ = operators("subtract")
    __mul__, __rmul__, __imul__ = operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = operators("divide")
    __matmul__, __gt__, __eq__ = (operators(name)[0] for name in ("matmul", "greater", "equal"))

    def __neg__(self):
        return self.model.negative(self)

    @property
    def T(self):
        return Array(self.model, self.cells.T)

    @property
    def is_writable(self):
        return self.cells.flags.writeable

    def copy(self):
        return self.model.fresh(self.cells)

    def eval(self):
        return self

    def __getitem__(self, key):
        key, by_arrays, is_known = plain(key)
        chosen = self.cells[key]
        if by_arrays:
            chosen = np.array(chosen, order="C")
            if not is_known:
                forget(chosen)
        elif isinstance(chosen, np.void):
            chosen = np.asarray(chosen).copy()
            chosen.flags.writeable = False
            return Array(self.model, chosen, is_element=True)
        return Array(self.model, chosen)

    def __setitem__(self, key, source):
        if isinstance(key, Array) and key.dtype == bool:
            key, source = ..., self.model.where(key, source, self)
        key, _, is_known = plain(key)
        self.cells[key] = self.model.astype(source, self.dtype).cells
        if not is_known:
            forget(self.cells)


def plain(key):
    """An index for NumPy, whether it has arrays in it, and whether their values are certain."""
    parts = key if isinstance(key, tuple) else (key,)
    arrays = [part for part in parts if isinstance(part, Array)]
    parts = tuple(part.ball.value if isinstance(part, Array) else part for part in parts)
    return parts, bool(arrays), not any(array.ball.radius.any() for array in arrays)


class Model:
    """Has the names of `cutwater` that programs use. `shown[origin]` is a downloaded value, or NaN."""

    Stream = nullcontext

    def __init__(self, shown=None):
        self.shown, self.next_origin = shown, NO_ORIGIN + 1
        vars(self).update(self.functions(bounds.OPERATIONS))
        self.fft = SimpleNamespace(**self.functions(bounds.TRANSFORMS))

    def functions(self, operations):
        return {name: partial(self.compute, operation) for name, operation in operations.items()}

    def compute(self, operation, *operands, out=None, **keywords):
        result = self.computed(operation(*(x.ball for x in self.promoted(operands)), **keywords))
        if out is None:
            return result
        out[...] = result
        return out

    def computed(self, result):
        origins = np.arange(self.next_origin, self.next_origin + result.value.size).reshape(
            result.value.shape
        )
        self.next_origin += origins.size
        if self.shown is not None and bounds.is_rounded(result.dtype) and result.radius.any():
            shown = self.shown[origins]
            shown = (shown if result.dtype.kind == "c" else shown.real).astype(result.dtype)
            taken = ~np.isnan(shown) & allows(result, shown)
            result = Ball(np.where(taken, shown, result.value), np.where(taken, 0, result.radius))
        return Array(self, cells_of(*result, origins))

    def promoted(self, operands):
        dtype = np.result_type(*(x.dtype if isinstance(x, Array) else x for x in operands))
        return [x if isinstance(x, Array) and x.dtype == dtype else self.astype(x, dtype) for x in operands]

    def fresh(self, cells):
        """A new array is row-major in cutwater, which decides whether a reshape of it is a view."""
        return Array(self, np.array(cells, order="C"))

    def asarray(self, host):
        return Array(self, cells_of(host))

    def zeros(self, shape, dtype):
        return self.asarray(np.zeros(shape, dtype))

    empty = zeros

    def astype(self, x, dtype):
        if not isinstance(x, Array):
            return self.asarray(np.asarray(x, dtype))
        return x.copy() if x.dtype == dtype else self.computed(bounds.astype(x.ball, dtype))

    def permute_dims(self, x, axes):
        return Array(self, x.cells.transpose(axes))

    def reshape(self, x, shape):
        return Array(self, x.cells.reshape(shape))

    def broadcast_to(self, x, shape):
        return Array(self, np.broadcast_to(x.cells, shape))

    def roll(self, x, shift, axis):
        return self.fresh(np.roll(x.cells, shift, axis))

    def concat(self, parts, axis):
        return self.fresh(np.concatenate([x.cells for x in self.promoted(parts)], axis))

    def stack(self, parts, axis):
        return self.fresh(np.stack([x.cells for x in self.promoted(parts)], axis))

    def where(self, condition, a, b):
        result = self.fresh(np.where(condition.ball.value, *(x.cells for x in self.promoted([a, b]))))
        forget(result.cells, np.broadcast_to(condition.ball.radius > 0, result.shape))
        return result

    def take_along_axis(self, x, indices, axis):
        result = self.fresh(np.take_along_axis(x.cells, indices.ball.value, axis))
        forget(result.cells, np.broadcast_to(indices.ball.radius > 0, result.shape))
        return result

    def scatter_add(self, x, indices, values):
        rows = self.broadcast_to(values.copy(), (indices.size, *x.shape[1:]))
        for row, index in enumerate(indices.ball.value.tolist()):
            x[index] += rows[row]

    def synchronize(self):
        pass
