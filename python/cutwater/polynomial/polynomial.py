"""Power series."""

from .. import _namespace as xp
from .. import errors
from .._base.types import ArrayLike, inexact_type
from .._core import Array
from .polyutils import as_series

__all__ = ["polycompanion", "polyval", "polyvalfromroots", "polyvander"]


def _inexact(values: ArrayLike) -> Array:
    array: Array = xp.atleast_1d(values)
    return array.astype(inexact_type(array.dtype), copy=False)


def polyvander(x: ArrayLike, deg: int) -> Array:
    """The powers of each element up to `deg`, along a new last axis."""
    if int(deg) != deg or deg < 0:
        raise errors.ValueError(f"polyvander: the degree is {deg}. Give a whole number from 0 up.")
    points = _inexact(x)
    return points[..., None] ** xp.arange(int(deg) + 1, device=points.device).astype(points.dtype)


def polycompanion(c: ArrayLike) -> Array:
    """The matrix whose eigenvalues are the polynomial's roots."""
    (vector,) = as_series([c])
    if (degree := vector.size - 1) < 1:
        raise errors.ValueError("polycompanion: the polynomial's degree must be at least 1.")
    shifts = xp.eye(degree, degree - 1, -1, vector.dtype, device=vector.device)
    return xp.concatenate([shifts, -vector[:-1, None] / vector[-1]], 1)


def polyval(x: ArrayLike, c: ArrayLike, tensor: bool = True) -> Array:
    """The values at `x`. With `tensor`, each column of coefficients is taken at every point."""
    points, terms = xp.asarray(x), _inexact(c)
    terms = terms[(..., *[None] * points.ndim)] if tensor else terms
    total = terms[-1] + points * 0
    for term in terms[-2::-1]:
        total = term + total * points
    return total


def polyvalfromroots(x: ArrayLike, r: ArrayLike, tensor: bool = True) -> Array:
    """The values at `x` of the polynomial with the roots `r`."""
    points, roots = xp.asarray(x), _inexact(r)
    if not tensor and points.ndim >= roots.ndim:
        raise errors.ValueError("polyvalfromroots: without `tensor`, `x` must have fewer axes than `r`.")
    return (points - (roots[(..., *[None] * points.ndim)] if tensor else roots)).prod(0)
