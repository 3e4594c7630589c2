"""How each format stores its entries."""

from __future__ import annotations

from ... import _core, errors
from ... import _namespace as xp
from ..._base.arguments import arrays_of, cast, counting
from ..._base.types import Varied, is_inexact
from ..._core import Array
from ._base import CLASSES, Sparse, checked_shape, sparray, spmatrix
from ._entries import Entries, index_type


class _Coordinates(Sparse):
    format = "coo"

    def _take(self, entries: Entries) -> None:
        self.data, self.shape = entries.data.eval(), entries.shape
        self.row, self.col = (cast(each.eval(), index_type(*entries.shape)).eval() for each in entries[1:3])

    def _entries(self) -> Entries:
        return Entries(self.data, self.row, self.col, self.shape)

    coords = property(lambda self: (self.row, self.col), doc="`row` and `col`.")


class _Compressed(Sparse):
    """Line `i`, a row or a column, has `data[indptr[i] : indptr[i + 1]]`, at those `indices` along it."""

    def _take(self, entries: Entries) -> None:
        self.shape = entries.shape
        data, lines, places, shape = (entries if self.format == "csr" else entries.transposed()).merged()
        dtype = index_type(*shape, data.size)
        self.data, self.indices = data.eval(), cast(places.eval(), dtype).eval()
        self.indptr = cast(xp.searchsorted(lines.eval(), counting(shape[0] + 1, data)), dtype).eval()

    def _take_compressed(self, parts: tuple[Varied, ...], shape: Varied, copy: bool) -> None:
        data, indices, starts = (each.copy() if copy else each for each in arrays_of(parts))
        order = 1 if self.format == "csr" else -1
        if not data.ndim == indices.ndim == starts.ndim == 1 or data.size != indices.size:
            raise errors.ValueError(
                "`data`, `indices` and `indptr` must be vectors, and the first two of one length."
            )
        self.shape = checked_shape(
            (starts.size - 1, int(indices.max(initial=-1)) + 1)[::order] if shape is None else shape
        )
        lines, length = self.shape[::order]
        if (
            starts.size != lines + 1
            or (starts[0] != 0) | (starts[-1] != data.size) | (starts[1:] < starts[:-1]).any()
        ):
            raise errors.ValueError(
                f"`indptr` must have {lines + 1} elements, which rise from 0 to {data.size}."
            )
        if ((indices < 0) | (indices >= length)).any():
            raise errors.ValueError(f"One of `indices` lies outside the shape {self.shape}.")
        dtype = index_type(*self.shape, data.size)
        self.data, self.indices, self.indptr = data, cast(indices, dtype), cast(starts, dtype)

    def _entries(self) -> Entries:
        lines = cast(
            xp.searchsorted(self.indptr[1:], counting(self.nnz, self.data), "right"), self.indices.dtype
        ).eval()
        if self.format == "csr":
            return Entries(self.data, lines, self.indices, self.shape)
        return Entries(self.data, self.indices, lines, self.shape)

    def _transposed(self) -> Varied:
        made = object.__new__(CLASSES["csc" if self.format == "csr" else "csr", self._is_array])
        vars(made).update(vars(self), shape=self.shape[::-1])
        return made

    @property
    def has_sorted_indices(self) -> bool:
        """Waits, and says whether the indices of no line fall."""
        keys = (self if self.format == "csr" else self.T)._entries().keys()
        return bool((keys[1:] >= keys[:-1]).all())

    @has_sorted_indices.setter
    def has_sorted_indices(self, value: bool) -> None:
        """No operation relies on it, so there is nothing to record."""

    def sorted_indices(self) -> Varied:
        """A copy after `sort_indices`."""
        return self._new(self._entries().copied())

    def _times_dense(self, dense: Array) -> Array:
        dtype = _core.result_type(self.data, dense)
        if self.format == "csc" or not is_inexact(dtype):
            return super()._times_dense(dense)
        return cast(_core.sparse_product(self.data, self.indices, self.indptr, dense), dtype)


class coo_matrix(_Coordinates, spmatrix):
    """A matrix as the vectors `data`, `row` and `col`."""


class coo_array(_Coordinates, sparray):
    """As `coo_matrix`, with the operators of arrays."""


class csr_matrix(_Compressed, spmatrix):
    """A matrix in compressed rows: `data`, `indices` and `indptr`. It multiplies dense arrays the fastest."""

    format = "csr"


class csr_array(_Compressed, sparray):
    """As `csr_matrix`, with the operators of arrays."""

    format = "csr"


class csc_matrix(_Compressed, spmatrix):
    """A matrix in compressed columns: `data`, `indices` and `indptr`."""

    format = "csc"


class csc_array(_Compressed, sparray):
    """As `csc_matrix`, with the operators of arrays."""

    format = "csc"


CLASSES.update(
    {
        (each.format, each._is_array): each
        for each in (coo_matrix, coo_array, csr_matrix, csr_array, csc_matrix, csc_array)
    }
)


def isspmatrix(x: object) -> bool:
    """Whether it is one of our sparse matrices, and not a sparse array."""
    return isinstance(x, spmatrix)


def isspmatrix_coo(x: object) -> bool:
    """Whether it is a `coo_matrix`."""
    return isinstance(x, coo_matrix)


def isspmatrix_csr(x: object) -> bool:
    """Whether it is a `csr_matrix`."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: object) -> bool:
    """Whether it is a `csc_matrix`."""
    return isinstance(x, csc_matrix)
