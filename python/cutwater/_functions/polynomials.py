"""Polynomials as vectors of coefficients, from the highest power down."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, arrays_of, cast, constant, counting, integer
from .._base.modules import warn
from .._base.types import (
    FLOAT64,
    ArrayLike,
    DTypeLike,
    HostArray,
    StreamLike,
    Varied,
    inexact_type,
    is_complex,
)
from .._core import Array
from .inspection import finfo
from .joining import trim_zeros
from .matrices import vander
from .signals import convolve

# fmt: off
__all__ = [
    "poly", "poly1d", "polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "polyval", "roots",
]
# fmt: on


def _coefficients(name: str, given: Varied, beside: Varied = None) -> Array:
    near = beside.coeffs if isinstance(beside, poly1d) else beside if isinstance(beside, Array) else None
    vector = given.coeffs if isinstance(given, poly1d) else array_of(given, near)
    if vector.ndim > 1:
        raise errors.ValueError(f"{name}: coefficients of shape {vector.shape} are not 1-d. Flatten them.")
    return vector.reshape(-1)


def _like(result: Array, *given: Varied) -> Varied:
    return poly1d(result) if any(isinstance(each, poly1d) for each in given) else result


def _aligned(name: str, a1: Varied, a2: Varied) -> list[Array]:
    pair = _coefficients(name, a1, a2), _coefficients(name, a2, a1)
    return [_core.pad(each, [(max(map(len, pair)) - len(each), 0, 0, 0)], "constant") for each in pair]


def polyadd(a1: Varied, a2: Varied) -> Varied:
    """The sum of two polynomials."""
    first, second = _aligned("polyadd", a1, a2)
    return _like(first + second, a1, a2)


def polysub(a1: Varied, a2: Varied) -> Varied:
    """The difference of two polynomials."""
    first, second = _aligned("polysub", a1, a2)
    return _like(first - second, a1, a2)


def polymul(a1: Varied, a2: Varied) -> Varied:
    """The product of two polynomials. Waits, to drop leading zeros."""
    first, second = (poly1d(_coefficients("polymul", *pair)).coeffs for pair in ((a1, a2), (a2, a1)))
    return _like(convolve(first, second), a1, a2)


def polyder(p: Varied, m: int = 1) -> Varied:
    """The derivative of order `m`."""
    if m < 0:
        raise errors.ValueError(f"polyder: the order is {m}. For an integral, use polyint.")
    result = _coefficients("polyder", p)
    for _ in range(m):
        result = result[:-1] * counting(len(result), result)[:0:-1]
    return _like(result, p)


def polyint(p: Varied, m: int = 1, k: Varied = None) -> Varied:
    """The integral of order `m`, with the constants `k`, by default zeros."""
    result = _coefficients("polyint", p)
    constants = _core.broadcast_to(array_of(0.0 if k is None else k, result), m)
    for turn in range(m):
        result = _core.concat(
            [result / (counting(len(result), result)[::-1] + 1), constants[turn : turn + 1]], 0
        )
    return _like(result, p)


def polyval(p: Varied, x: Varied) -> Varied:
    """The polynomial's values at `x`, by Horner's rule, or its composition with a `poly1d`."""
    coefficients = p.coeffs if isinstance(p, poly1d) else array_of(p, x if isinstance(x, Array) else None)
    if coefficients.ndim == 0:
        raise errors.TypeError("polyval: the coefficients are one number. Give a vector.")
    points = x if isinstance(x, poly1d) else array_of(x, coefficients)
    total = poly1d(0) if isinstance(points, poly1d) else constant(0, points.dtype, points, points.shape)
    for coefficient in coefficients:
        total = total * points + coefficient
    return total


def poly(seq_of_zeros: ArrayLike) -> Array:
    """The polynomial that has these roots, or the characteristic one of a square matrix."""
    zeros = array_of(seq_of_zeros)
    if zeros.ndim == 2 and zeros.shape[0] == zeros.shape[1] != 0:
        zeros = _core.eigvals(zeros)
    if zeros.ndim > 1:
        raise errors.ValueError(
            f"poly takes a vector or a square matrix that has elements, got the shape {zeros.shape}."
        )
    zeros = cast(zeros.reshape(-1), inexact_type(zeros.dtype))
    result = constant(1, zeros.dtype if zeros.size else FLOAT64, zeros, 1 if zeros.size else ())
    for zero in zeros:
        result = _core.pad(result, [(0, 1, 0, 0)], "constant") - zero * _core.pad(
            result, [(1, 0, 0, 0)], "constant"
        )
    is_real = is_complex(result) and (_core.sort(zeros, 0, False) == _core.sort(zeros.conj(), 0, False)).all()
    return _core.copy(result.real) if is_real else result


def roots(p: Varied) -> Array:
    """The polynomial's roots, as the eigenvalues of its companion matrix. They are real if all are. Waits."""
    if not isinstance(p, poly1d) and np.ndim(p) == 0:
        raise errors.TypeError("roots: the coefficients are one number. Give a vector.")
    given = trim_zeros(_coefficients("roots", p), "f")
    core = cast(trim_zeros(given, "b"), inexact_type(given.dtype))
    found = constant(0, FLOAT64, core, 0)
    if (degree := core.size - 1) > 0:
        shifts = _core.eye(degree - 1, degree, 0, core.dtype, core.device, None)
        found = _core.eigvals(_core.concat([-core[None, 1:] / core[0], shifts], 0))
        found = found if is_complex(core) or found.imag.any() else found.real
    return _core.pad(found, [(0, given.size - core.size, 0, 0)], "constant")


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Varied:
    """The polynomial of degree `deg` that is nearest to the points, by least squares with the weights `w`.

    With `full` come the residuals, the rank, the singular values and `rcond`; with `cov`, the covariance.
    """
    points, values = (cast(each, inexact_type(each.dtype)) for each in arrays_of([x, y]))
    if (terms := int(deg) + 1) < 1:
        raise errors.ValueError(f"polyfit: the degree is {deg}, but it cannot be negative.")
    weights = constant(1, FLOAT64, points, points.shape) if w is None else array_of(w, points)
    if (
        points.ndim != 1
        or points.size == 0
        or values.ndim > 2
        or not values.shape[:1] == points.shape == weights.shape
    ):
        raise errors.TypeError(
            "polyfit: `x` must be a vector with elements, and `y` and `w` must have a row for each."
        )
    rcond = points.size * finfo(points).eps if rcond is None else rcond
    matrix = vander(points, terms) * weights[:, None]
    scale = _core.vector_norm(matrix, 0, False, 2)
    matrix = matrix / scale
    fit, residuals, rank, singular = _core.lstsq(matrix, (values.T * weights).T, rcond)
    fit = (fit.T / scale).T
    if full:
        return fit, residuals, np.int32(rank), singular, rcond
    if rank != terms:
        warn("polyfit: the fit may be poorly conditioned. Lower the degree.", np.exceptions.RankWarning)
    if not cov:
        return fit
    if cov != "unscaled" and points.size <= terms:
        raise errors.ValueError("polyfit: a scaled covariance needs more points than coefficients.")
    base = _core.inv(matrix.T @ matrix) / (scale[:, None] * scale)
    factor = 1 if cov == "unscaled" else residuals / (points.size - terms)
    return fit, (base if values.ndim == 1 else base[..., None]) * factor


class poly1d:
    """A polynomial with operators, from its coefficients or, with `r`, its roots. A call gives values."""

    __hash__ = None  # type: ignore[assignment]
    __array_priority__ = 100
    __array_ufunc__ = None

    def __init__(self, c_or_r: Varied, r: bool = False, variable: str | None = None) -> None:
        if isinstance(c_or_r, poly1d | np.poly1d):
            c_or_r, variable = c_or_r.coeffs, variable or c_or_r.variable
        self._coeffs = _coefficients("poly1d", poly(c_or_r) if r else c_or_r)
        self._is_trimmed = False
        self.variable = variable or "x"

    @property
    def coeffs(self) -> Array:
        """From the highest power that is not zero. The first use waits."""
        if not self._is_trimmed:
            trimmed = trim_zeros(self._coeffs, "f")
            self._coeffs, self._is_trimmed = (
                trimmed if trimmed.size else constant(0, trimmed.dtype, trimmed, 1),
                True,
            )
        return self._coeffs

    c = coef = coefficients = coeffs

    @property
    def order(self) -> int:
        """The highest power."""
        return self.coeffs.size - 1

    o = order

    @property
    def roots(self) -> Array:
        """See `cutwater.roots`."""
        return roots(self)

    r = roots

    def deriv(self, m: int = 1) -> poly1d:
        """See `polyder`."""
        return poly1d(polyder(self, m))

    def integ(self, m: int = 1, k: Varied = 0) -> poly1d:
        """See `polyint`."""
        return poly1d(polyint(self, m, k))

    def get(self, stream: StreamLike | None = None) -> np.poly1d:
        """Waits, and gives NumPy's polynomial."""
        return np.poly1d(self.coeffs.get(stream), variable=self.variable)

    def set(self, polyin: np.poly1d, stream: StreamLike | None = None) -> None:
        """Becomes one of NumPy's polynomials."""
        self._coeffs, self._is_trimmed, self.variable = (
            array_of(polyin.coeffs, self._coeffs),
            False,
            polyin.variable,
        )

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
        return self.coeffs.__array__(dtype, copy)

    def __repr__(self) -> str:
        return repr(self.get())

    def __str__(self) -> str:
        return str(self.get())

    def __call__(self, val: Varied) -> Varied:
        return polyval(self, val)

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[Array]:
        return iter(self.coeffs)

    def __getitem__(self, power: int) -> Array:
        return (
            self.coeffs[-1 - power]
            if 0 <= power <= self.order
            else constant(0, self.coeffs.dtype, self.coeffs)
        )

    def __setitem__(self, power: int, value: ArrayLike) -> None:
        if power < 0:
            raise errors.ValueError(f"A polynomial has no power {power}.")
        if power > self.order:
            self._coeffs = _core.pad(self.coeffs, [(power - self.order, 0, 0, 0)], "constant")
        self._coeffs[-1 - power], self._is_trimmed = value, False

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, poly1d)
            and self.order == other.order
            and bool((self.coeffs == other.coeffs).all())
        )

    def __neg__(self) -> poly1d:
        return poly1d(-self.coeffs)

    def __pos__(self) -> poly1d:
        return self

    def __add__(self, other: Varied) -> poly1d:
        return poly1d(polyadd(self, other))

    def __sub__(self, other: Varied) -> poly1d:
        return poly1d(polysub(self, other))

    def __rsub__(self, other: Varied) -> poly1d:
        return poly1d(polysub(other, self))

    def __mul__(self, other: Varied) -> poly1d:
        return poly1d(self.coeffs * other if np.isscalar(other) else polymul(self, other))  # type: ignore[operator]

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: complex) -> poly1d:
        return poly1d(self.coeffs / other) if np.ndim(other) == 0 else NotImplemented

    def __pow__(self, exponent: int) -> poly1d:
        if np.ndim(exponent) != 0 or int(exponent) != exponent or exponent < 0:
            raise errors.ValueError("A polynomial's power must be a whole number from 0 up.")
        result = constant(1, np.int64, self.coeffs, 1)
        for _ in range(integer("A polynomial's power", exponent)):
            result = convolve(result, self.coeffs)
        return poly1d(result)
