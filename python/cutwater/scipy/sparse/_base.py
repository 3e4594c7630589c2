"""What every sparse format shares. Each operation is written once, over coordinates or over rows."""

from __future__ import annotations

import importlib
import math
import sys
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import array_of, axis_of, cast, counting, deliver, integers
from ..._base.types import INT64, ArrayLike, DTypeLike, Order, StreamLike, Varied, is_inexact
from ..._core import Array
from ._entries import Entries, expanded, listed, picked_by
from ._extremes import places_of_extremes, row_extremes

# The classes by their format, and by whether `*` multiplies elements.
CLASSES: dict[tuple[str, bool], Varied] = {}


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


def _of_elements(name: str) -> Callable[[Sparse], Varied]:
    def method(self: Sparse) -> Varied:
        return self._mapped(getattr(xp, name))

    method.__name__, method.__doc__ = name, f"`{name}` of each element."
    return method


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
            {
                name: each.copy().eval() if isinstance(each, Array) else each
                for name, each in vars(self).items()
            },
            data=data.eval(),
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

    def asfptype(self) -> Varied:
        """Itself if its elements are floating or complex, else in the narrowest such type that holds them."""
        return self if is_inexact(self.dtype) else self.astype(np.promote_types(self.dtype, np.float32))

    def conj(self, copy: bool = True) -> Varied:
        """With the imaginary parts negated."""
        return self._with_data(self.data.conj())

    conjugate = conj

    def _transposed(self) -> Varied:
        return self._new(self._entries().transposed())

    def transpose(self, axes: tuple[int, int] | None = None, copy: bool = False) -> Varied:
        """With the axes swapped, so that CSR becomes CSC. It shares the arrays, unless `copy`."""
        if axes not in (None, (1, 0)):
            raise errors.ValueError(
                f"A sparse matrix's axes can only be swapped, got {axes}. Leave them out."
            )
        return (self.copy() if copy else self)._transposed()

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

    @property
    def has_canonical_format(self) -> bool:
        """Waits, and says whether the entries are in order, with one at each place."""
        keys = (self.T if self.format == "csc" else self)._entries().keys()
        return bool((keys[1:] > keys[:-1]).all())

    @has_canonical_format.setter
    def has_canonical_format(self, value: bool) -> None:
        """No operation relies on it, so there is nothing to record."""

    def get_shape(self) -> tuple[int, int]:
        """`shape`."""
        return self.shape

    def getrow(self, i: int) -> Varied:
        """One row, as a sparse matrix."""
        return self[i, :]

    def getcol(self, j: int) -> Varied:
        """One column, as a sparse matrix."""
        return self[:, j]

    def eliminate_zeros(self) -> None:
        """Drops the stored zeros."""
        self._take(self._entries().nonzero())

    def nonzero(self) -> tuple[Array, Array]:
        """The coordinates of the nonzero entries."""
        kept = self._entries().nonzero()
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
        if not -self.shape[0] < k < self.shape[1]:
            raise errors.ValueError(f"The shape {self.shape} has no diagonal {k}.")
        given, length = cast(array_of(values, self.data), self.dtype), self.diagonal(k).size
        given = given[:length] if given.ndim else xp.broadcast_to(given, length)
        rows = counting(given.size, given) - min(k, 0)
        self[rows, rows + k] = given

    def _along(self, results: Array, axis: int) -> Array:
        return results if self._is_array else xp.expand_dims(results, axis)

    def sum(self, axis: int | None = None, dtype: DTypeLike = None, out: Array | None = None) -> Array:
        """The sum of all elements, or the dense sums along an axis."""
        if self.dtype == bool:  # Several entries at one place are one True.
            return self._mapped(lambda data: cast(data, INT64)).sum(axis, dtype, out)  # type: ignore[no-any-return]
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

    def _place_of(self, pick: xp.ufunc[Array], axis: int | None) -> Varied:
        entries = self._entries().merged()
        if axis is None:
            entries = Entries.at_keys(entries.data, entries.keys(), (1, math.prod(self.shape)))
        elif axis_of("An extreme", axis, 2) == 0:
            entries = entries.transposed().merged()
        first = places_of_extremes(pick, entries)
        return int(first[0]) if axis is None else self._along(first, axis)

    def argmax(self, axis: int | None = None) -> Varied:
        """The row-major position of the first greatest element, or the dense positions along an axis."""
        return self._place_of(xp.maximum, axis)

    def argmin(self, axis: int | None = None) -> Varied:
        """The row-major position of the first least element, or the dense positions along an axis."""
        return self._place_of(xp.minimum, axis)

    def _extreme(self, pick: xp.ufunc[Array], axis: int | None) -> Varied:
        entries = self._entries().merged()
        if axis is None:
            return pick.reduce(
                entries.data, initial=None if entries.data.size == math.prod(self.shape) else 0
            )
        axis = axis_of("An extreme", axis, 2)
        results = row_extremes(pick, entries if axis else entries.transposed())
        return self._new(entries_of(xp.expand_dims(results, axis)), "coo")

    def max(self, axis: int | None = None) -> Varied:
        """The greatest element, or a sparse matrix of those along an axis."""
        return self._extreme(xp.maximum, axis)

    def min(self, axis: int | None = None) -> Varied:
        """The least element, or a sparse matrix of those along an axis."""
        return self._extreme(xp.minimum, axis)

    def _mapped(self, function: Callable[[Array], Array]) -> Varied:
        """For a function that takes zero to zero."""
        entries = self._entries().merged()
        return self._new(entries.copied()._replace(data=function(entries.data)))

    def power(self, n: float, dtype: DTypeLike = None) -> Varied:
        """Each stored element to a power."""
        if n == 0:
            raise NotImplementedError("The power 0 is one at every place. Use `ones(shape)`.")
        return self._mapped(lambda data: cast(data, dtype) ** n)

    sin, tan, arcsin, arctan = map(_of_elements, ("sin", "tan", "arcsin", "arctan"))
    sinh, tanh, arcsinh, arctanh = map(_of_elements, ("sinh", "tanh", "arcsinh", "arctanh"))
    ceil, floor, rint, trunc, sign = map(_of_elements, ("ceil", "floor", "rint", "trunc", "sign"))
    sqrt, expm1, log1p, deg2rad, rad2deg = map(_of_elements, ("sqrt", "expm1", "log1p", "deg2rad", "rad2deg"))

    def _combined(self, other: Varied, combine: Callable[[Varied, Varied], Array]) -> Varied:
        """Element by element. The result is sparse unless the other is a dense array."""
        result_format = "csc" if self.format == "csc" else "csr"
        own = self._entries().merged()
        if not issparse(other):
            if xp.ndim(other) != 0:
                return combine(self.toarray(), array_of(other, self.data))
            if not combine(xp.zeros((), self.dtype), other):
                return self._new(own._replace(data=combine(own.data, other)).nonzero(), result_format)
            if combine in (xp.add, xp.subtract):
                raise NotImplementedError("Adding a number would fill every place. Add it to `toarray()`.")
            return self._new(entries_of(combine(self.toarray(), other)), result_format)
        if other.shape != self.shape:
            raise errors.ValueError(f"The shapes {self.shape} and {other.shape} differ.")
        if combine(xp.zeros((), self.dtype), 0):
            return self._new(entries_of(combine(self.toarray(), other.toarray())), result_format)
        theirs = other._entries().merged()
        keys = xp.union1d(own.keys(), theirs.keys())
        values = combine(own.values_at(keys), theirs.values_at(keys))
        return self._new(Entries.at_keys(values, keys, self.shape).nonzero(), result_format)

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
        return self._new(products.merged().nonzero(), "csc" if self.format == "csc" else "csr")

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
            else self.tocoo().multiply(1 / array_of(other, self.data))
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
        return self._mapped(abs)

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

    def _picked(self, key: Varied) -> tuple[Varied, Varied, bool]:
        """The rows and the columns, and whether they form a grid. If not, they broadcast."""
        if getattr(key, "dtype", None) == np.bool_ and key.ndim == 2:
            if key.shape != self.shape:
                raise errors.IndexError(f"A mask of shape {key.shape} does not fit the shape {self.shape}.")
            key = entries_of(key).merged().nonzero()[1:3]
        given = key if isinstance(key, tuple) else (key,)
        keys = [slice(None) if each is ... else each for each in given] + [slice(None)] * (2 - len(given))
        if len(keys) != 2:
            raise errors.IndexError("A sparse matrix has two axes. Index it with one key or two.")
        row, col = (picked_by(*pair, self.data) for pair in zip(keys, self.shape, strict=True))
        if isinstance(row, range) or isinstance(col, range):
            return row, col, True
        is_crossed = row.shape[1:] == (1,) and col.shape in ((col.size,), (1, col.size))
        return row, col, is_crossed or (not self._is_array and row.ndim + col.ndim == 1)

    def __getitem__(self, key: Varied) -> Varied:
        row, col, is_grid = self._picked(key)
        if is_grid:
            return self._new(self._entries().rows(row).transposed().rows(col).transposed())
        values = self._entries().merged().values_at(row * self.shape[1] + col)
        if values.ndim > 1:
            return self._new(entries_of(values))
        return values if self._is_array or values.ndim == 0 else values[None]

    def __setitem__(self, key: Varied, values: Varied) -> None:
        row, col, is_grid = self._picked(key)
        if is_grid:
            row, col = listed(row, self.data)[:, None], listed(col, self.data)
        given = cast(values.toarray() if issparse(values) else array_of(values, self.data), self.dtype)
        keys = row * self.shape[1] + col
        given = given.reshape(-1) if given.size == keys.size else xp.broadcast_to(given, keys.shape).ravel()
        # As in an array, the last value wins.
        keys, last = xp.unique(keys.reshape(-1)[::-1], return_index=True)
        own = self._entries().merged()
        kept = own.selected(xp.isin(own.keys(), keys, invert=True))
        new = Entries.at_keys(given[::-1][last], keys, self.shape)
        self._take(Entries.joined([kept, new.nonzero() if is_grid else new], self.shape))

    def __iter__(self) -> Iterator[Varied]:
        return (self[row : row + 1] for row in range(self.shape[0]))


class spmatrix(Sparse):
    """A sparse matrix whose `*` and `**` are those of matrices."""

    _is_array = False


class sparray(Sparse):
    """A sparse matrix whose `*` and `**` go element by element."""

    _is_array = True
