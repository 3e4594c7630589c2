"""What every sparse format shares. Each operation is written once, over coordinates or over rows."""

from __future__ import annotations

import importlib
import math
import sys
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, axis_of, cast, counting, deliver, integers
from ..._base.types import INT64, ArrayLike, DType, DTypeLike, Order, StreamLike, Varied
from ..._core import Array
from ..._ufuncs.folding import reduce_ranges

# The classes by their format, and by whether `*` multiplies elements.
CLASSES: dict[tuple[str, bool], Varied] = {}


class Entries(NamedTuple):
    """Stored values and their coordinates, in any order. Those at one place add up."""

    data: Array
    row: Array
    col: Array
    shape: tuple[int, int]

    @staticmethod
    def at_keys(data: Array, keys: Array, shape: tuple[int, int]) -> Entries:
        """From row-major positions."""
        row, col = divmod(keys, max(shape[1], 1))
        return Entries(data, row, col, shape)

    @staticmethod
    def joined(parts: Sequence[Entries], shape: tuple[int, int]) -> Entries:
        data, row, col = map(xp.concatenate, zip(*(part[:3] for part in parts), strict=True))
        return Entries(data, row, col, shape)

    def copied(self) -> Entries:
        return Entries(self.data.copy(), self.row.copy(), self.col.copy(), self.shape)

    def transposed(self) -> Entries:
        return Entries(self.data, self.col, self.row, (self.shape[1], self.shape[0]))

    def selected(self, key: Array) -> Entries:
        """By a mask or by positions."""
        places = xp.flatnonzero(key) if key.dtype == bool else key
        return Entries(self.data[places], self.row[places], self.col[places], self.shape)

    def keys(self) -> Array:
        """Row-major positions."""
        return cast(self.row, INT64) * self.shape[1] + self.col

    def merged(self) -> Entries:
        """In row-major order, with one entry at each place. Waits."""
        keys = self.keys()
        ordered = self
        if (keys[1:] < keys[:-1]).any():
            ordered = self.selected(xp.argsort(keys))
            keys = ordered.keys()
        starts = xp.flatnonzero(xp.diff(keys, prepend=-1))
        if starts.size == keys.size:
            return ordered
        lengths = xp.diff(starts, append=keys.size)
        return ordered.selected(starts)._replace(
            data=reduce_ranges(xp.add, ordered.data, 0, starts, lengths, int(lengths.max()))
        )

    def values_at(self, keys: Array) -> Array:
        """Of merged entries."""
        known = xp.append(self.keys(), math.prod(self.shape))
        places = xp.searchsorted(known, keys)
        return _core.where(known[places] == keys, xp.pad(self.data, (0, 1))[places], False)


def index_type(*sizes: int) -> DType:
    return np.dtype(np.int32 if max(sizes) < 2**31 else np.int64)


def expanded(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Every position in the ranges, and the number of the range that each lies in. Waits."""
    owners = xp.repeat(counting(counts.size, counts), counts)
    return counting(owners.size, owners) + (starts - (counts.cumsum() - counts))[owners], owners


def issparse(x: object) -> bool:
    """Whether it is one of our sparse matrices or arrays."""
    return isinstance(x, Sparse)


def entries_of(value: Varied) -> Entries:
    """Of ours, of one of SciPy's, or of a dense matrix."""
    if isinstance(value, Sparse):
        return value._entries()
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value):
        theirs = value.tocoo()
        return Entries(xp.asarray(theirs.data), xp.asarray(theirs.row), xp.asarray(theirs.col), theirs.shape)
    if (dense := xp.atleast_2d(value)).ndim != 2:
        raise errors.TypeError(f"A sparse matrix has two axes, got the shape {dense.shape}.")
    row, col = xp.nonzero(dense)
    return Entries(dense[row, col], row, col, dense.shape)


def checked_shape(shape: Varied) -> tuple[int, int]:
    lengths = integers("A sparse matrix's length", shape)
    if len(lengths) != 2 or min(lengths) < 0 or math.prod(lengths) >> 63:
        raise errors.ValueError(
            f"A sparse matrix needs two lengths, with fewer than 2**63 places in all, got {lengths}."
        )
    return lengths[0], lengths[1]


class Sparse:
    """A matrix that stores only some of its elements. The others are zero."""

    __array_priority__ = 101
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]
    ndim = 2
    format: ClassVar[str]
    _is_array: ClassVar[bool]
    data: Array
    shape: tuple[int, int]

    def __init__(
        self, arg1: Varied, shape: Varied = None, dtype: DTypeLike = None, copy: bool = False
    ) -> None:
        """From a dense or sparse matrix, a shape, `(data, (row, col))`, or `(data, indices, indptr)`."""
        if isinstance(arg1, tuple) and len(arg1) == 3:
            self._take_compressed(arg1, shape, copy)
        else:
            entries = self._read(arg1, shape)
            if shape is not None and checked_shape(shape) != entries.shape:
                raise errors.ValueError(f"The matrix has the shape {entries.shape}, and not {shape}.")
            self._take(entries.copied() if copy else entries)
        self.data = cast(self.data, dtype)

    @staticmethod
    def _read(given: Varied, shape: Varied) -> Entries:
        if not isinstance(given, tuple):
            return entries_of(given)
        if xp.ndim(given[0]) == 0:
            return Entries(xp.zeros(0), xp.zeros(0, np.int32), xp.zeros(0, np.int32), checked_shape(given))
        data = array_of(given[0])
        row, col = (cast(array_of(each, data), INT64) for each in given[1])
        if not data.shape == row.shape == col.shape == (data.size,):
            raise errors.ValueError("The data, rows and columns must be vectors of one length.")
        if shape is None and data.size == 0:
            raise errors.ValueError("There is no entry to tell the shape by. Give `shape`.")
        lengths = checked_shape((int(row.max()) + 1, int(col.max()) + 1) if shape is None else shape)
        if ((row < 0) | (row >= lengths[0]) | (col < 0) | (col >= lengths[1])).any():
            raise errors.ValueError(f"A row or a column lies outside the shape {lengths}.")
        return Entries(data, row, col, lengths)

    def _take(self, entries: Entries) -> None:
        raise NotImplementedError

    def _take_compressed(self, parts: tuple[Varied, ...], shape: Varied, copy: bool) -> None:
        raise errors.TypeError("Only CSR and CSC take `(data, indices, indptr)`. Give `(data, (row, col))`.")

    def _entries(self) -> Entries:
        raise NotImplementedError

    def _new(self, entries: Entries, format: str | None = None) -> Varied:
        """Of this kind, and by default of this format."""
        made = object.__new__(CLASSES[format or self.format, self._is_array])
        made._take(entries)
        return made

    def _with_data(self, data: Array) -> Varied:
        made = object.__new__(type(self))
        vars(made).update(
            {name: xp.copy(each) if isinstance(each, Array) else each for name, each in vars(self).items()},
            data=data,
        )
        return made

    dtype = property(lambda self: self.data.dtype, doc="The elements' type.")
    device = property(lambda self: self.data.device, doc="The device that holds it.")
    nnz = size = property(lambda self: self.data.size, doc="The number of stored elements.")
    T = property(lambda self: self.transpose(), doc="See `transpose`.")
    H = property(lambda self: self.transpose().conj(), doc="The conjugate transpose.")
    A = property(lambda self: self.toarray(), doc="See `toarray`.")
    real = property(lambda self: self._with_data(self.data.real.copy()), doc="The real parts.")
    imag = property(lambda self: self._with_data(self.data.imag.copy()), doc="The imaginary parts.")

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of {self.dtype}, shape {self.shape}, {self.nnz} stored on {self.device}>"
        )

    def get(self, stream: StreamLike | None = None) -> Varied:
        """Waits, and gives SciPy's matrix of the same format."""
        data, row, col = (each.get(stream) for each in self._entries()[:3])
        name = f"{self.format}_{'array' if self._is_array else 'matrix'}"
        return getattr(importlib.import_module("scipy.sparse"), name)((data, (row, col)), self.shape)

    def toarray(self, order: Order = None, out: Array | None = None) -> Array:
        """The dense matrix."""
        data, row, col, shape = self._entries().merged()
        dense = xp.zeros(shape, self.dtype, order, device=self.device)
        dense[row, col] = data
        return deliver("toarray", dense, out)

    todense = toarray

    def asformat(self, format: str | None, copy: bool = False) -> Varied:
        """As 'csr', 'csc' or 'coo'."""
        if format in (None, self.format):
            return self.copy() if copy else self
        if (format, True) not in CLASSES:
            raise errors.ValueError(f"There is no sparse format {format!r}. Choose from: csr, csc, coo.")
        entries = self._entries()
        return self._new(entries._replace(data=entries.data.copy()), format)

    def tocsr(self, copy: bool = False) -> Varied:
        """In compressed rows."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Varied:
        """In compressed columns."""
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool = False) -> Varied:
        """As coordinates."""
        return self.asformat("coo", copy)

    def copy(self) -> Varied:
        """With arrays of its own."""
        return self._with_data(self.data.copy())

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Varied:
        """With elements of another type."""
        return self._with_data(self.data.astype(dtype))

    def conj(self, copy: bool = True) -> Varied:
        """With the imaginary parts negated."""
        return self._with_data(self.data.conj())

    conjugate = conj

    def transpose(self, axes: None = None, copy: bool = False) -> Varied:
        """With the axes swapped. It shares the arrays, unless `copy`."""
        return self._new((self.copy() if copy else self)._entries().transposed())

    def reshape(self, *shape: Varied, order: Order = "C") -> Varied:
        """The elements in a new shape, as coordinates."""
        lengths = xp.broadcast_to(self.data[:0].sum(), self.shape).reshape(*shape).shape
        entries = self._entries() if order == "C" else self._entries().transposed()
        rows, columns = checked_shape(lengths if order == "C" else lengths[::-1])
        moved = Entries.at_keys(entries.data.copy(), entries.keys(), (rows, columns))
        return self._new(moved if order == "C" else moved.transposed(), "coo")

    def sum_duplicates(self) -> None:
        """Sorts the entries, and adds up those at one place."""
        self._take(self._entries().merged())

    sort_indices = sum_duplicates

    def eliminate_zeros(self) -> None:
        """Drops the stored zeros."""
        self._take(self._entries().selected(self.data != 0))

    def nonzero(self) -> tuple[Array, Array]:
        """The coordinates of the nonzero entries."""
        kept = self._entries().selected(self.data != 0)
        return kept.row, kept.col

    def count_nonzero(self) -> int:
        """Waits, and counts the nonzero elements."""
        return int(xp.count_nonzero(self._entries().merged().data))

    def getnnz(self, axis: int | None = None) -> Varied:
        """The number of stored elements, in all or along an axis."""
        if axis is None:
            return self.nnz
        other = 1 - axis_of("getnnz", axis, 2)
        return xp.bincount(self._entries()[1 + other], minlength=self.shape[other])

    def diagonal(self, k: int = 0) -> Array:
        """The elements of diagonal `k`."""
        rows = counting(max(min(self.shape[0] + min(k, 0), self.shape[1] - max(k, 0)), 0), self.data) - min(
            k, 0
        )
        return self._entries().merged().values_at(rows * (self.shape[1] + 1) + k)

    def trace(self, offset: int = 0) -> Array:
        """The sum of a diagonal."""
        return self.diagonal(offset).sum()

    def setdiag(self, values: ArrayLike, k: int = 0) -> None:
        """Writes a number or a vector to diagonal `k`."""
        given, length = cast(array_of(values, self.data), self.dtype), self.diagonal(k).size
        given = given[:length] if given.ndim else xp.broadcast_to(given, length)
        rows = counting(given.size, given) - min(k, 0)
        self[rows, rows + k] = given

    def _along(self, results: Array, axis: int) -> Array:
        return results if self._is_array else xp.expand_dims(results, axis)

    def sum(self, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
        """The sum of all elements, or the dense sums along an axis."""
        if axis is None:
            return self.data.sum(dtype=dtype, out=out)
        axis = axis_of("sum", axis, 2)
        ones = xp.ones(self.shape[axis], self.data[:0].sum(dtype=dtype).dtype, device=self.device)
        return deliver("sum", self._along(cast(self @ ones if axis else ones @ self, dtype), axis), out)

    def mean(self, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
        """The mean of all elements, or the dense means along an axis."""
        return deliver(
            "mean",
            cast(self.sum(axis) / (math.prod(self.shape) if axis is None else self.shape[axis]), dtype),
            out,
        )

    def _extreme(self, pick: xp.ufunc[Array], axis: int | None) -> Varied:
        entries = self._entries().merged()
        if axis is None:
            return pick.reduce(
                entries.data, initial=None if entries.data.size == math.prod(self.shape) else 0
            )
        other = 1 - (axis := axis_of("An extreme", axis, 2))
        lines, results = entries[1 + other], xp.zeros(self.shape[other], self.dtype, device=self.device)
        results[lines] = entries.data
        results[xp.bincount(lines, minlength=results.size) < self.shape[axis]] = 0
        pick.at(results, lines, entries.data)
        return self._new(entries_of(xp.expand_dims(results, axis)), "coo")

    def max(self, axis: int | None = None) -> Varied:
        """The greatest element, or a sparse matrix of those along an axis."""
        return self._extreme(xp.maximum, axis)

    def min(self, axis: int | None = None) -> Varied:
        """The least element, or a sparse matrix of those along an axis."""
        return self._extreme(xp.minimum, axis)

    def power(self, n: float, dtype: DTypeLike = None) -> Varied:
        """Each stored element to a power."""
        entries = self._entries().merged()
        return self._new(entries._replace(data=cast(entries.data, dtype) ** n))

    def sqrt(self) -> Varied:
        """The square root of each element."""
        return self.power(0.5)

    def _combined(self, other: Varied, combine: Callable[[Varied, Varied], Array]) -> Varied:
        """Element by element. The result is sparse unless it is a sum with something dense."""
        result_format = "csc" if self.format == "csc" else "csr"
        own = self._entries().merged()
        if not issparse(other):
            if xp.ndim(other) == 0 and not combine(xp.zeros((), self.dtype), other):
                return self._new(_nonzero(own._replace(data=combine(own.data, other))), result_format)
            dense = combine(self.toarray(), other if xp.ndim(other) == 0 else array_of(other, self.data))
            return dense if combine in (xp.add, xp.subtract) else self._new(entries_of(dense), result_format)
        if other.shape != self.shape:
            raise errors.ValueError(f"The shapes {self.shape} and {other.shape} differ.")
        if combine(xp.zeros((), self.dtype), 0):
            return self._new(entries_of(combine(self.toarray(), other.toarray())), result_format)
        theirs = other._entries().merged()
        keys = xp.union1d(own.keys(), theirs.keys())
        values = combine(own.values_at(keys), theirs.values_at(keys))
        return self._new(_nonzero(Entries.at_keys(values, keys, self.shape)), result_format)

    def multiply(self, other: Varied) -> Varied:
        """The product of each element with that of a sparse matrix, or of anything dense that broadcasts."""
        if issparse(other) and other.shape == self.shape:
            return self._combined(other, xp.multiply)
        if not issparse(other) and xp.ndim(other) == 0:
            return self._with_data(self.data * other)
        entries = self._entries()
        factors = xp.broadcast_to(
            other.toarray() if issparse(other) else array_of(other, self.data), self.shape
        )
        return self._with_data(entries.data * factors[entries.row, entries.col])

    def maximum(self, other: Varied) -> Varied:
        """The greater of each pair of elements."""
        return self._combined(other, xp.maximum)

    def minimum(self, other: Varied) -> Varied:
        """The less of each pair of elements."""
        return self._combined(other, xp.minimum)

    def _times_dense(self, dense: Array) -> Array:
        """The last bits of these sums may differ between runs. Compressed rows have a kernel of their own."""
        data, row, col, shape = self._entries()
        result = xp.zeros((shape[0], dense.shape[1]), _core.result_type(data, dense), device=self.device)
        xp.scatter_add(result, row, data[:, None] * dense[col])
        return result

    def _times_sparse(self, other: Sparse) -> Varied:
        """Each entry multiplies a row of the other, and the products at each place add up."""
        own, rows = self._entries(), other.tocsr()
        places, owners = expanded(
            cast(rows.indptr, INT64)[own.col], cast(xp.diff(rows.indptr), INT64)[own.col]
        )
        products = Entries(
            own.data[owners] * rows.data[places],
            own.row[owners],
            rows.indices[places],
            (self.shape[0], other.shape[1]),
        )
        return self._new(_nonzero(products.merged()), "csc" if self.format == "csc" else "csr")

    def __matmul__(self, other: Varied) -> Varied:
        if not isinstance(other, Sparse | Array):
            return NotImplemented
        if other.ndim not in (1, 2) or other.shape[0] != self.shape[1]:
            raise errors.ValueError(
                f"A sparse matrix of shape {self.shape} cannot multiply the shape {other.shape}."
            )
        if isinstance(other, Sparse):
            return self._times_sparse(other)
        return self._times_dense(other) if other.ndim == 2 else self._times_dense(other[:, None]).reshape(-1)

    def __rmatmul__(self, other: Varied) -> Varied:
        return (self.T @ other.T).T if isinstance(other, Array) else NotImplemented

    def dot(self, other: Varied) -> Varied:
        """The product with a sparse or dense matrix, a vector or a number."""
        return self @ other if issparse(other) or xp.ndim(other) else self.multiply(other)

    def __mul__(self, other: Varied) -> Varied:
        return self.multiply(other) if self._is_array else self.dot(other)

    def __rmul__(self, other: Varied) -> Varied:
        return self.multiply(other) if self._is_array or xp.ndim(other) == 0 else other @ self

    def __truediv__(self, other: Varied) -> Varied:
        if issparse(other):
            return self.toarray() / other.toarray()
        return (
            self._with_data(self.data / other)
            if xp.ndim(other) == 0
            else self.multiply(1 / array_of(other, self.data))
        )

    def __pow__(self, n: int) -> Varied:
        if self._is_array:
            return self.power(n)
        if self.shape[0] != self.shape[1] or n != int(n) or n < 0:
            raise errors.ValueError("Only a square matrix has powers, which are whole numbers from 0 up.")
        if n > 1:
            half = self ** (n // 2)
            return half @ half @ self if n % 2 else half @ half
        places = counting(self.shape[0], self.data)
        return (
            self.copy()
            if n
            else self._new(Entries(xp.ones_like(places, self.dtype), places, places, self.shape))
        )

    def __neg__(self) -> Varied:
        return self._with_data(-self.data)

    def __abs__(self) -> Varied:
        entries = self._entries().merged()
        return self._new(entries._replace(data=abs(entries.data)))

    def __add__(self, other: Varied) -> Varied:
        return self._combined(other, xp.add)

    __radd__ = __add__

    def __sub__(self, other: Varied) -> Varied:
        return self._combined(other, xp.subtract)

    def __rsub__(self, other: Varied) -> Varied:
        return -self + other

    def __eq__(self, other: Varied) -> Varied:
        return self._combined(other, xp.equal)

    def __ne__(self, other: Varied) -> Varied:
        return self._combined(other, xp.not_equal)

    def __lt__(self, other: Varied) -> Varied:
        return self._combined(other, xp.less)

    def __le__(self, other: Varied) -> Varied:
        return self._combined(other, xp.less_equal)

    def __gt__(self, other: Varied) -> Varied:
        return self._combined(other, xp.greater)

    def __ge__(self, other: Varied) -> Varied:
        return self._combined(other, xp.greater_equal)

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise errors.ValueError(
                "The truth of a matrix with several elements is ambiguous. Use `count_nonzero`."
            )
        return bool(self.sum())

    def _picked(self, key: Varied) -> tuple[Array, Array, bool]:
        """The rows and the columns, which broadcast, and whether they pair all of one with the other."""
        keys = key if isinstance(key, tuple) else (key, slice(None))
        if len(keys) != 2:
            raise errors.IndexError("A sparse matrix has two axes. Index it with one key or two.")
        row, col = (counting(length, self.data)[each] for length, each in zip(self.shape, keys, strict=True))
        is_crossed = row.shape[1:] == (1,) and col.shape in ((col.size,), (1, col.size))
        if is_crossed or any(isinstance(each, slice) for each in keys):
            return row.reshape(-1, 1), col.reshape(-1), True
        return row, col, False

    def __getitem__(self, key: Varied) -> Varied:
        row, col, is_grid = self._picked(key)
        entries = self._entries().merged()
        if is_grid:
            return self._new(_rows_of(_rows_of(entries, row[:, 0]).transposed().merged(), col).transposed())
        values = entries.values_at(row * self.shape[1] + col)
        if values.ndim > 1:
            return self._new(entries_of(values))
        return values if self._is_array or values.ndim == 0 else values[None]

    def __setitem__(self, key: Varied, values: Varied) -> None:
        row, col, is_grid = self._picked(key)
        given = cast(values.toarray() if issparse(values) else array_of(values, self.data), self.dtype)
        keys = row * self.shape[1] + col
        given = xp.broadcast_to(
            given.reshape(keys.shape) if given.size == keys.size else given, keys.shape
        ).reshape(-1)
        # As in an array, the last value wins.
        keys, last = xp.unique(keys.reshape(-1)[::-1], return_index=True)
        own = self._entries().merged()
        kept = own.selected(xp.isin(own.keys(), keys, invert=True))
        new = Entries.at_keys(given[::-1][last], keys, self.shape)
        new = _nonzero(new) if is_grid else new
        self._take(Entries.joined([kept, new], self.shape))


def _nonzero(entries: Entries) -> Entries:
    return entries.selected(entries.data != 0)


def _rows_of(entries: Entries, rows: Array) -> Entries:
    """Of merged entries."""
    starts = xp.searchsorted(entries.row, rows)
    places, owners = expanded(starts, xp.searchsorted(entries.row, rows, "right") - starts)
    return Entries(entries.data[places], owners, entries.col[places], (rows.size, entries.shape[1]))


class spmatrix(Sparse):
    """A sparse matrix whose `*` and `**` are those of matrices."""

    _is_array = False


class sparray(Sparse):
    """A sparse matrix whose `*` and `**` go element by element."""

    _is_array = True
