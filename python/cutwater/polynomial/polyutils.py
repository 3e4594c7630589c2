"""Vectors of coefficients, made ready for use."""

from collections.abc import Iterable

from .. import _namespace as xp
from .. import errors
from .._base.types import ArrayLike, Varied
from .._core import Array

__all__ = ["as_series", "trimcoef", "trimseq"]


def trimseq(seq: Varied) -> Array:
    """The vector without its trailing zeros, but with at least one element. Waits."""
    vector = xp.asarray(seq)
    if vector.ndim != 1:
        raise (errors.ValueError if vector.ndim else errors.TypeError)(
            f"trimseq: the shape {vector.shape} is not 1-d."
        )
    return vector[: max(xp.trim_zeros(vector, "b").size, 1)]


def as_series(alist: Iterable[ArrayLike], trim: bool = True) -> list[Array]:
    """Copies of the vectors in one floating type, by default without their trailing zeros."""
    vectors = [xp.atleast_1d(each) for each in alist]
    if any(each.size == 0 or each.ndim != 1 or each.dtype.kind == "b" for each in vectors):
        raise errors.ValueError("Coefficients must be vectors of numbers, with at least one element.")
    dtype = xp.common_type(*vectors)
    return [(trimseq(each) if trim else each).astype(dtype) for each in vectors]


def trimcoef(c: ArrayLike, tol: float = 0) -> Array:
    """The coefficients, up to the last whose magnitude exceeds `tol`."""
    if tol < 0:
        raise errors.ValueError("trimcoef: `tol` cannot be negative.")
    (vector,) = as_series([c])
    length = xp.trim_zeros(abs(vector) > tol, "b").size
    return vector[:length].copy() if length else xp.zeros_like(vector[:1])
