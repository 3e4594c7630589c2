"""Sparse matrices from diagonals, blocks and random numbers. Where SciPy gives diagonals, these give CSR."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from ... import _core, errors
from ... import _namespace as xp
from ... import random as draws
from ..._base.arguments import array_of, cast, counting, integers
from ..._base.types import INT64, ArrayLike, DTypeLike, Varied, inexact_type
from ..._core import Array
from ._base import CLASSES, checked_shape, entries_of, sparray
from ._entries import Entries


def _made(
    parts: Sequence[Entries], shape: Varied, format: str | None, dtype: DTypeLike, is_array: bool = False
) -> Varied:
    made = CLASSES["coo", is_array](checked_shape(shape))
    if parts:
        made._take(Entries.joined(parts, made.shape))
    made.data = cast(made.data, dtype)
    return made.asformat("csr" if format in (None, "dia") else format)


def _has_array(matrices: Sequence[Varied]) -> bool:
    return any(isinstance(each, sparray) for each in matrices)


def diags(
    diagonals: Varied,
    offsets: Varied = 0,
    shape: Varied = None,
    format: str | None = None,
    dtype: DTypeLike = None,
) -> Varied:
    """The matrix with a vector or a number on the diagonal at each offset."""
    if xp.ndim(offsets) == 0 and xp.ndim(diagonals) < 2:
        diagonals = [diagonals]
    vectors, places = [xp.atleast_1d(each) for each in diagonals], integers("diags: an offset", offsets)
    if len(vectors) != len(places):
        raise errors.ValueError(
            f"diags: there are {len(vectors)} diagonals and {len(places)} offsets. They must be as many."
        )
    rows, columns = shape = checked_shape((vectors[0].size + abs(places[0]),) * 2 if shape is None else shape)
    parts = []
    for vector, offset in zip(vectors, places, strict=True):
        length = min(rows + min(offset, 0), columns - max(offset, 0))
        if length < 0 or 1 != vector.size < length:
            raise errors.ValueError(
                f"diags: {vector.size} elements do not fill the diagonal {offset} of the shape {shape}."
            )
        row = counting(length, vector) - min(offset, 0)
        parts.append(Entries(xp.broadcast_to(vector[:length], length), row, row + offset, shape))
    return _made(parts, shape, format, inexact_type(_core.result_type(*vectors)) if dtype is None else dtype)


def diags_array(
    diagonals: Varied,
    /,
    *,
    offsets: Varied = 0,
    shape: Varied = None,
    format: str | None = None,
    dtype: DTypeLike = None,
) -> Varied:
    """`diags`, as a sparse array."""
    return _as_array(diags(diagonals, offsets, shape, format, dtype))


def _as_array(matrix: Varied) -> Varied:
    return CLASSES[matrix.format, True](matrix)


def spdiags(data: ArrayLike, diags: Varied, m: int, n: int, format: str | None = None) -> Varied:
    """The matrix with each row of `data` on a diagonal, where each element keeps its column."""
    table = xp.atleast_2d(data)[:, :n]
    col = xp.broadcast_to(counting(table.shape[1], table), table.shape)
    row = col - xp.asarray(integers("spdiags: an offset", diags), INT64, device=table.device)[:, None]
    entries = Entries(table.reshape(-1), row.reshape(-1), col.reshape(-1), (m, n))
    return _made([entries.selected((entries.row >= 0) & (entries.row < m))], (m, n), format, None)


def eye(
    m: int, n: int | None = None, k: int = 0, dtype: DTypeLike = float, format: str | None = None
) -> Varied:
    """`m` rows of `n` elements, with ones on diagonal `k`."""
    shape = m, m if n is None else n
    return diags(1, k, shape, format, dtype) if -shape[0] < k < shape[1] else _made([], shape, format, dtype)


def eye_array(
    m: int, n: int | None = None, *, k: int = 0, dtype: DTypeLike = float, format: str | None = None
) -> Varied:
    """`eye`, as a sparse array."""
    return _as_array(eye(m, n, k, dtype, format))


def identity(n: int, dtype: DTypeLike = float, format: str | None = None) -> Varied:
    """The identity matrix with `n` rows."""
    return eye(n, dtype=dtype, format=format)


def kron(A: Varied, B: Varied, format: str | None = None) -> Varied:
    """Kronecker's product: `B` times each element of `A`, in blocks."""
    outer, inner = entries_of(A), entries_of(B)
    row = cast(outer.row, INT64)[:, None] * inner.shape[0] + inner.row
    col = cast(outer.col, INT64)[:, None] * inner.shape[1] + inner.col
    shape = outer.shape[0] * inner.shape[0], outer.shape[1] * inner.shape[1]
    entries = Entries(xp.outer(outer.data, inner.data).reshape(-1), row.reshape(-1), col.reshape(-1), shape)
    return _made([entries], shape, format or "coo", None, _has_array([A, B]))


def kronsum(A: Varied, B: Varied, format: str | None = None) -> Varied:
    """`kron(I, A) + kron(B, I)`, of square matrices."""
    dtype = _core.result_type(A.dtype, B.dtype)
    return (kron(eye(B.shape[0], dtype=dtype), A) + kron(B, eye(A.shape[0], dtype=dtype))).asformat(format)


def bmat(blocks: Sequence[Sequence[Varied]], format: str | None = None, dtype: DTypeLike = None) -> Varied:
    """The matrix of rows of blocks, in which None stands for zeros."""
    given = {(i, j): each for i, row in enumerate(blocks) for j, each in enumerate(row) if each is not None}
    parts = {place: entries_of(each) for place, each in given.items()}
    starts = []
    for axis, count in enumerate((len(blocks), len(blocks[0]))):
        lengths = [
            {part.shape[axis] for place, part in parts.items() if place[axis] == line}
            for line in range(count)
        ]
        if any(len(each) > 1 for each in lengths):
            raise errors.ValueError(
                "bmat: the blocks of a row differ in height, or those of a column in width."
            )
        starts.append([0, *itertools.accumulate(max(each, default=0) for each in lengths)])
    moved = [
        part._replace(row=cast(part.row, INT64) + starts[0][i], col=cast(part.col, INT64) + starts[1][j])
        for (i, j), part in parts.items()
    ]
    formats = {getattr(each, "format", "coo") for row in blocks for each in row}
    format = format or (formats.pop() if len(formats) == 1 else "coo")
    return _made(moved, (starts[0][-1], starts[1][-1]), format, dtype, _has_array(list(given.values())))


def block_array(
    blocks: Sequence[Sequence[Varied]], *, format: str | None = None, dtype: DTypeLike = None
) -> Varied:
    """`bmat`, as a sparse array."""
    return _as_array(bmat(blocks, format, dtype))


def hstack(blocks: Sequence[Varied], format: str | None = None, dtype: DTypeLike = None) -> Varied:
    """The matrices side by side."""
    return bmat([blocks], format, dtype)


def vstack(blocks: Sequence[Varied], format: str | None = None, dtype: DTypeLike = None) -> Varied:
    """The matrices one below another."""
    return bmat([[each] for each in blocks], format, dtype)


def block_diag(mats: Sequence[Varied], format: str | None = None, dtype: DTypeLike = None) -> Varied:
    """The matrices along the diagonal of one."""
    return bmat(
        [[each if i == j else None for j in range(len(mats))] for i, each in enumerate(mats)],
        format or "coo",
        dtype,
    )


def _triangle(A: Varied, keeps: Callable[[Array], Array], format: str | None) -> Varied:
    entries = entries_of(A)
    return _made(
        [entries.selected(keeps(entries.col - entries.row))],
        entries.shape,
        format or "coo",
        None,
        _has_array([A]),
    )


def tril(A: Varied, k: int = 0, format: str | None = None) -> Varied:
    """The entries up to diagonal `k`."""
    return _triangle(A, lambda offsets: offsets <= k, format)


def triu(A: Varied, k: int = 0, format: str | None = None) -> Varied:
    """The entries from diagonal `k` on."""
    return _triangle(A, lambda offsets: offsets >= k, format)


def find(A: Varied) -> tuple[Array, Array, Array]:
    """The rows, columns and values of the nonzero elements."""
    data, row, col, _ = entries_of(A).merged().nonzero()
    return row, col, data


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike = None,
    random_state: Varied = None,
    data_rvs: Callable[[int], ArrayLike] | None = None,
) -> Varied:
    """A matrix with entries at the share `density` of its places, from `data_rvs` or uniform in [0, 1)."""
    if not 0 <= density <= 1:
        raise errors.ValueError(f"random: the density is {density}. Give one from 0 to 1.")
    generator = draws.get_random_state() if random_state is None else draws.default_rng(random_state)
    keys = generator.choice(m * n, round(density * m * n), replace=False)
    data = array_of((data_rvs or generator.random)(keys.size), keys)
    return _made([Entries.at_keys(data, keys, (m, n))], (m, n), format, dtype)


rand = random


def random_array(
    shape: Varied,
    *,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike = None,
    rng: Varied = None,
) -> Varied:
    """`random`, as a sparse array."""
    return _as_array(random(*checked_shape(shape), density, format, dtype, rng))
