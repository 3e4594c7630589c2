"""Linear algebra on matrices, and on stacks of them."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core, errors
from . import _namespace as xp
from ._base.arguments import array_of, arrays_of, axes_of, cast, deliver, integer, one_of
from ._base.modules import lacking
from ._base.types import ArrayLike, Axes, DTypeLike, Operand, Varied, in_double
from ._core import Array
from ._namespace import matmul, matrix_transpose, tensordot, vecdot
from .errors import LinAlgError

# fmt: off
__all__ = [
    "EigResult", "EighResult", "LinAlgError", "QRResult", "SVDResult", "SlogdetResult", "cholesky", "cond",
    "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "lstsq", "matmul", "matrix_norm",
    "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot", "norm", "outer", "pinv", "qr", "slogdet",
    "solve", "svd", "svdvals", "tensordot", "tensorinv", "tensorsolve", "trace", "vecdot", "vector_norm",
]
# fmt: on
__getattr__ = lacking(__name__)


class SlogdetResult(NamedTuple):
    """What `slogdet` gives."""

    sign: Array
    logabsdet: Array


class QRResult(NamedTuple):
    """What `qr` gives."""

    Q: Array
    R: Array


class EighResult(NamedTuple):
    """What `eigh` gives."""

    eigenvalues: Array
    eigenvectors: Array


class EigResult(NamedTuple):
    """What `eig` gives."""

    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    """What `svd` gives."""

    U: Array
    S: Array
    Vh: Array


def _matrices(name: str, a: ArrayLike, is_square: bool = False) -> Array:
    array = array_of(a)
    if array.ndim < 2:
        raise LinAlgError(f"{name}: the shape {array.shape} has no matrix. It needs at least two axes.")
    if is_square and array.shape[-2] != array.shape[-1]:
        raise LinAlgError(f"{name}: the matrices of the shape {array.shape} are not square.")
    return array


def _is_upper(UPLO: str) -> bool:
    one_of("`UPLO`", UPLO, ("L", "U", "l", "u"))
    return UPLO in "Uu"


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """The `x` with `a @ x == b`. The stacks broadcast, and a vector is one column."""
    matrices, targets = arrays_of([a, b])
    return _core.solve(_matrices("solve", matrices, True), targets)


def inv(a: ArrayLike) -> Array:
    """The inverse of each matrix. A singular one is a LinAlgError."""
    return _core.inv(_matrices("inv", a, True))


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """The `x` with `tensordot(a, x, x.ndim) == b`, after `axes` of `a` are moved to its end."""
    tensor, targets = arrays_of([a, b])
    if axes is not None:
        tensor = xp.moveaxis(tensor, axes, range(-len(axes), 0))
    shape = tensor.shape[targets.ndim :]
    if tensor.size != math.prod(shape) ** 2:
        raise LinAlgError(
            f"tensorsolve: the shapes {tensor.shape} and {targets.shape} make no square system."
        )
    return solve(tensor.reshape(-1, math.prod(shape)), targets.reshape(-1)).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> Array:
    """The inverse of the array, taken as a matrix whose rows are its first `ind` axes."""
    tensor = array_of(a)
    if ind < 1:
        raise errors.ValueError(f"tensorinv: `ind` is {ind}. Give 1 or more.")
    return inv(tensor.reshape(math.prod(tensor.shape[ind:]), -1)).reshape(
        tensor.shape[ind:] + tensor.shape[:ind]
    )


def matrix_power(a: ArrayLike, n: int) -> Array:
    """Each matrix to a whole power, which may be negative."""
    return _core.matrix_power(_matrices("matrix_power", a, True), integer("matrix_power: `n`", n))


def multi_dot(arrays: Sequence[ArrayLike], *, out: Array | None = None) -> Array:
    """The product of matrices, grouped to need the fewest multiplications. The ends may be vectors."""
    if len(factors := arrays_of(arrays)) < 2:
        raise errors.ValueError("multi_dot needs at least two arrays.")
    if len(factors) == 2:
        return xp.dot(factors[0], factors[1], out)
    if {factors[0].ndim, factors[-1].ndim} - {1, 2} or any(each.ndim != 2 for each in factors[1:-1]):
        raise LinAlgError(
            "multi_dot: each array must be a matrix, but the first and the last may be vectors."
        )
    lengths = [
        1 if factors[0].ndim == 1 else len(factors[0]),
        *map(len, factors[1:]),
        math.prod(factors[-1].shape[1:]),
    ]

    @functools.cache
    def best(start: int, end: int) -> tuple[int, int]:
        """The cost of a run of factors, and where to cut it."""
        last = lengths[start] * lengths[end]
        cuts = (
            (best(start, cut)[0] + best(cut, end)[0] + last * lengths[cut], cut)
            for cut in range(start + 1, end)
        )
        return min(cuts, default=(0, start))

    def product(start: int, end: int) -> Array:
        cut = best(start, end)[1]
        return factors[start] if end == start + 1 else product(start, cut) @ product(cut, end)

    return deliver("multi_dot", product(0, len(factors)), out)


def det(a: ArrayLike) -> Array:
    """The determinant of each matrix."""
    return _core.det(_matrices("det", a, True))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its magnitude."""
    return SlogdetResult(*_core.slogdet(_matrices("slogdet", a, True)))


def cholesky(a: ArrayLike, *, upper: bool = False) -> Array:
    """The triangular factor of each Hermitian, positive definite matrix. Only that triangle is read."""
    return _core.cholesky(_matrices("cholesky", a, True), bool(upper))


def _reflectors(matrices: Array) -> tuple[Array, Array]:
    """Householder's method, in LAPACK's packing: each column ends as R's, above its reflector's vector."""
    dtype, wide = in_double(matrices.dtype)
    columns = matrices.mT.astype(wide, "C")
    scales = xp.zeros((*columns.shape[:-2], min(columns.shape[-2:])), wide, device=columns.device)
    for k in range(scales.shape[-1]):
        head, tail, rest = columns[..., k, k : k + 1], columns[..., k, k + 1 :], columns[..., k + 1 :, k:]
        is_done = ~tail.any(-1, keepdims=True) & (head.imag == 0)
        pivot = -xp.copysign(vector_norm(columns[..., k, k:], axis=-1, keepdims=True), head.real)
        scale = xp.where(is_done, 0, (pivot - head) / pivot)
        tail[...] = xp.where(is_done, tail, tail / (head - pivot))
        head[...] = xp.where(is_done, head, pivot)
        scales[..., k : k + 1] = scale
        vector = xp.concatenate([xp.ones_like(head), tail], -1)[..., None, :]
        rest -= (scale.conj() * vecdot(vector, rest))[..., None] * vector
    return cast(columns, dtype), cast(scales, dtype)


def qr(a: ArrayLike, mode: str = "reduced") -> Varied:
    """Orthonormal columns times an upper triangle. "complete" makes Q square, and "r" gives R alone.

    "raw" gives the reflectors and their scales, as NumPy packs them.
    """
    one_of("qr: `mode`", mode, ("reduced", "complete", "r", "raw"))
    if mode == "raw":
        return _reflectors(_matrices("qr", a))
    factors = QRResult(*_core.qr(_matrices("qr", a), mode == "complete"))
    return factors.R if mode == "r" else factors


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues of Hermitian matrices, and their eigenvectors as columns."""
    return EighResult(*_core.eigh(_matrices("eigh", a, True), _is_upper(UPLO)))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Array:
    """The ascending eigenvalues of Hermitian matrices, of which one triangle is read."""
    return _core.eigvalsh(_matrices("eigvalsh", a, True), _is_upper(UPLO))


def eig(a: ArrayLike) -> EigResult:
    """The complex eigenvalues of square matrices, and their eigenvectors as columns."""
    return EigResult(*_core.eig(_matrices("eig", a, True)))


def eigvals(a: ArrayLike) -> Array:
    """The complex eigenvalues of square matrices, in no particular order."""
    return _core.eigvals(_matrices("eigvals", a, True))


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Varied:
    """Orthonormal columns, times descending singular values, times orthonormal rows."""
    return SVDResult(*_core.svd(_matrices("svd", a), bool(full_matrices))) if compute_uv else svdvals(a)


def svdvals(x: ArrayLike, /) -> Array:
    """The descending singular values of each matrix."""
    return _core.svdvals(_matrices("svd", x))


def matrix_rank(
    A: ArrayLike, tol: Operand | None = None, hermitian: bool = False, *, rtol: Operand | None = None
) -> Array:
    """How many singular values exceed `tol`, or `rtol` times the largest."""
    array = array_of(A)
    if tol is not None and rtol is not None:
        raise errors.ValueError("matrix_rank: give `tol` or `rtol`, and not both.")
    if array.ndim < 2:
        return cast(array.any(), int)
    if tol is None:
        return _core.matrix_rank(array, rtol)
    return (svdvals(array) > (tol[..., None] if isinstance(tol, Array) else tol)).sum(-1)


def pinv(a: ArrayLike, rcond: Varied = None, hermitian: bool = False, *, rtol: Varied = ...) -> Array:
    """The pseudo-inverse, with singular values up to `rcond` or `rtol` times the largest taken as zero.

    The default is NumPy's 1e-15. `rtol=None` gives the standard's, which suits the type and the size.
    """
    matrices = _matrices("pinv", a)
    if rcond is not None and rtol is not ... and rtol is not None:
        raise errors.ValueError("pinv: `rcond` is NumPy's name for `rtol`. Give only one.")
    if rcond is None and rtol is None:
        return _core.pinv(matrices, None)
    cutoff = rcond if rcond is not None else 1e-15 if rtol is ... else rtol
    dtype, wide = in_double(matrices.dtype)
    return cast(
        _core.pinv(cast(matrices, wide), array_of(cutoff, matrices) if xp.ndim(cutoff) else cutoff), dtype
    )


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Array, Array, np.int32, Array]:
    """The shortest `x` with `a @ x` nearest to `b`, the squared residuals, the rank and singular values."""
    matrix, targets = arrays_of([a, b])
    if matrix.ndim != 2 or targets.ndim > 2 or targets.shape[:1] != matrix.shape[:1]:
        raise LinAlgError(
            f"lstsq takes a matrix, and a vector or a matrix with as many rows, got {matrix.shape} and"
            f" {targets.shape}."
        )
    solution, residuals, rank, values = _core.lstsq(matrix, targets, rcond)
    return solution, residuals, np.int32(rank), values


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The norm of the elements over the axes, deferred."""
    return _core.vector_norm(array_of(x), axis, bool(keepdims), ord)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    """The norm of each matrix: "fro", "nuc", or 1, 2, `inf` or the negative of one."""
    return _core.matrix_norm(array_of(x), "fro" if ord is None or ord == "f" else ord, bool(keepdims))


def norm(x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """A `vector_norm` over one axis or a `matrix_norm` over two. By default, the flattened array's length."""
    array = array_of(x)
    if ord is None and axis is None:
        return vector_norm(array, keepdims=keepdims)
    axes = axes_of("norm", axis, array.ndim)
    if len(axes) == 1:
        if isinstance(ord, str):
            raise errors.ValueError(f"norm: a vector has no norm of order {ord!r}. Give a number.")
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise errors.ValueError(
            f"norm: a norm is over one axis or two, and there are {len(axes)}. Name them with `axis`."
        )
    result = matrix_norm(xp.moveaxis(array, axes, (-2, -1)), ord=ord)
    return xp.expand_dims(result, axes) if keepdims else result


def cond(x: ArrayLike, p: float | str | None = None) -> Array:
    """The condition number of each matrix in the norm `p`. That of a singular one is infinite."""
    by_values = p in (None, 2, -2)
    matrices = _matrices("cond", x, not by_values)
    if 0 in matrices.shape[-2:]:
        raise LinAlgError("cond: a matrix without elements has no condition number.")
    if by_values:
        values = svdvals(matrices)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
        return xp.where(xp.isnan(ratio), math.inf, ratio)  # type: ignore[no-any-return]
    is_singular = slogdet(matrices).sign == 0
    regular = xp.where(
        is_singular[..., None, None],
        xp.eye(matrices.shape[-1], dtype=matrices.dtype, device=matrices.device),
        matrices,
    )
    return xp.where(is_singular, math.inf, matrix_norm(regular, ord=p) * matrix_norm(inv(regular), ord=p))  # type: ignore[no-any-return]


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross products of vectors of three elements."""
    first, second = arrays_of([x1, x2])
    if (lengths := (xp.size(first, axis), xp.size(second, axis))) != (3, 3):
        raise errors.ValueError(
            f"cross: the vectors have {lengths[0]} and {lengths[1]} elements. They must have length 3."
        )
    return xp.cross(first, second, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix of the products of two vectors' elements."""
    if (ranks := (xp.ndim(x1), xp.ndim(x2))) != (1, 1):
        raise errors.ValueError(
            f"linalg.outer takes vectors, got {ranks[0]} and {ranks[1]} axes. cutwater.outer flattens them."
        )
    return xp.outer(x1, x2)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A view of a diagonal of each matrix."""
    return xp.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    """The sum along a diagonal of each matrix."""
    return xp.trace(x, offset, -2, -1, dtype)
