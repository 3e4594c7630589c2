"""Linear operators, and the method of conjugate gradients."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ... import _core, errors
from ... import _namespace as xp
from ... import linalg as dense
from ..._base.arguments import array_of, cast, one_of
from ..._base.modules import lacking
from ..._base.types import ArrayLike, DTypeLike, Varied, working_type
from ..._core import Array
from ._base import Sparse, checked_shape

__all__ = ["LinearOperator", "aslinearoperator", "cg", "norm"]
__getattr__ = lacking(__name__)

_Product = Callable[[Array], Array]


class LinearOperator:
    """A matrix that is known by its products with vectors. Give them as functions, or override `_matvec`."""

    ndim = 2

    def __init__(
        self,
        *args: Varied,
        shape: Varied = None,
        matvec: _Product | None = None,
        rmatvec: _Product | None = None,
        matmat: _Product | None = None,
        dtype: DTypeLike = None,
        rmatmat: _Product | None = None,
    ) -> None:
        """By position it takes `(shape, matvec, rmatvec, matmat, dtype)`; a subclass, `(dtype, shape)`."""
        given = {"shape": shape, "matvec": matvec, "rmatvec": rmatvec, "matmat": matmat, "dtype": dtype}
        given.update(zip(given if type(self) is LinearOperator else ("dtype", "shape"), args, strict=False))
        self.shape = checked_shape(given.pop("shape"))
        wanted: Varied = given.pop("dtype")
        vars(self).update({f"_{name}": function for name, function in given.items() if function is not None})
        self.dtype = (
            self.matvec(xp.zeros(self.shape[1], np.int8)).dtype
            if wanted is None and "_matvec" in vars(self)
            else np.dtype(wanted)
        )

    def _matvec(self, x: Array) -> Array:
        if type(self)._matmat is LinearOperator._matmat and "_matmat" not in vars(self):
            raise NotImplementedError("This operator has no `matvec`. Give it one.")
        return self._matmat(x.reshape(-1, 1))

    def _matmat(self, x: Array) -> Array:
        return xp.stack([self.matvec(column) for column in x.T], 1)

    def _rmatvec(self, x: Array) -> Array:
        raise NotImplementedError("This operator has no `rmatvec`. Give it one.")

    def _applied(self, product: _Product, x: Array, rows: int, columns: int) -> Array:
        if x.shape not in ((columns,), (columns, 1)):
            raise errors.ValueError(
                f"An operator with {columns} columns cannot multiply the shape {x.shape}."
            )
        return product(x).reshape(rows, *x.shape[1:])

    def matvec(self, x: Array) -> Array:
        """The product with a vector."""
        return self._applied(self._matvec, x, *self.shape)

    def rmatvec(self, x: Array) -> Array:
        """That of the conjugate transpose."""
        return self._applied(self._rmatvec, x, self.shape[1], self.shape[0])

    def matmat(self, X: Array) -> Array:
        """The product with a matrix."""
        return self._matmat(X)

    def dot(self, x: Varied) -> Varied:
        """The product with a vector, a matrix, another operator or a number."""
        if isinstance(x, LinearOperator):
            dtype = _core.result_type(self.dtype, x.dtype)
            return LinearOperator(
                (self.shape[0], x.shape[1]),
                lambda v: self @ (x @ v),
                lambda v: x.H @ (self.H @ v),
                dtype=dtype,
            )
        if xp.ndim(x) == 0:
            dtype = _core.result_type(self.dtype, x)
            return LinearOperator(
                self.shape, lambda v: self @ v * x, lambda v: self.H @ v * x.conjugate(), dtype=dtype
            )
        return self.matvec(x) if x.ndim == 1 else self.matmat(x)

    __call__ = __matmul__ = __mul__ = dot

    def __rmul__(self, x: complex) -> Varied:
        return self.dot(x) if xp.ndim(x) == 0 else NotImplemented

    def __add__(self, other: LinearOperator) -> LinearOperator:
        dtype = _core.result_type(self.dtype, other.dtype)
        return LinearOperator(
            self.shape, lambda v: self @ v + other @ v, lambda v: self.H @ v + other.H @ v, dtype=dtype
        )

    def __sub__(self, other: LinearOperator) -> LinearOperator:
        return self + other.dot(-1)  # type: ignore[no-any-return]

    @property
    def H(self) -> LinearOperator:
        """The conjugate transpose."""
        return LinearOperator(self.shape[::-1], self.rmatvec, self.matvec, dtype=self.dtype)

    @property
    def T(self) -> LinearOperator:
        """The transpose."""
        return LinearOperator(
            self.shape[::-1],
            lambda v: self.rmatvec(v.conj()).conj(),
            lambda v: self.matvec(v.conj()).conj(),
            dtype=self.dtype,
        )


def aslinearoperator(A: Varied) -> LinearOperator:
    """An operator for a dense or sparse matrix, or for anything with `shape` and `matvec`."""
    if isinstance(A, LinearOperator):
        return A
    if hasattr(A, "matvec"):
        return LinearOperator(A.shape, A.matvec, getattr(A, "rmatvec", None), dtype=getattr(A, "dtype", None))
    matrix = A.tocsr() if isinstance(A, Sparse) else array_of(A)
    return LinearOperator(
        matrix.shape, matrix.dot, lambda v: matrix.T.dot(v.conj()).conj(), matrix.dot, matrix.dtype
    )


def cg(
    A: Varied,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float | None = 0.0,
    maxiter: int | None = None,
    M: Varied = None,
    callback: Callable[[Array], object] | None = None,
    tol: float | None = None,
) -> tuple[Array, int]:
    """The `x` with `A @ x == b` for a Hermitian, positive definite `A`; and 0, or the steps if too few.

    It stops at a residual of `atol`, or of `rtol` times the length of `b`. `M` is near the inverse of `A`.
    """
    operator, targets = aslinearoperator(A), array_of(b).reshape(-1)
    if operator.shape != targets.shape * 2:
        raise errors.ValueError(
            f"cg takes a square matrix and a vector of its length, got {operator.shape} and {targets.shape}."
        )
    targets = cast(targets, working_type(_core.result_type(operator.dtype, targets)))
    preconditioner = None if M is None else aslinearoperator(M)
    x = xp.zeros_like(targets) if x0 is None else array_of(x0, targets).reshape(-1).astype(targets.dtype)
    if (length := float(dense.norm(targets))) == 0:
        return xp.zeros_like(targets), 0
    enough, steps = (
        max(float(atol or 0), (rtol if tol is None else tol) * length),
        10 * targets.size if maxiter is None else maxiter,
    )
    residual, direction, earlier = targets - operator.matvec(x), xp.zeros_like(x), xp.ones_like(x, shape=())
    for _ in range(steps):
        if float(dense.norm(residual)) <= enough:
            return x, 0
        improved = residual if preconditioner is None else preconditioner.matvec(residual)
        size = xp.vdot(residual, improved)
        direction, earlier = improved + size / earlier * direction, size
        image = operator.matvec(direction)
        step = size / xp.vdot(direction, image)
        x, residual = x + step * direction, residual - step * image
        if callback is not None:
            callback(x)
    return x, 0 if float(dense.norm(residual)) <= enough else steps


def norm(x: Sparse, ord: float | str | None = None, axis: int | None = None) -> Array:
    """Frobenius's norm of a sparse matrix, or that of order 1 or infinity; along an axis, of order 1 or 2."""
    one_of("norm: `ord`", ord, (None, "fro", 1, np.inf) if axis is None else (None, 1, 2))
    sizes: Varied = abs(x)
    if ord in (1, np.inf):
        return sizes.sum(0 if ord == 1 else 1).max() if axis is None else sizes.sum(axis).reshape(-1)  # type: ignore[no-any-return]
    return dense.norm(sizes.data) if axis is None else xp.sqrt(sizes.power(2).sum(axis)).reshape(-1)
