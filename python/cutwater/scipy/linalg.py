"""What SciPy's linear algebra adds to NumPy's: triangular systems, LU, `expm` and special matrices."""

from __future__ import annotations

import math

import numpy as np

from .. import _core, errors, linalg
from .. import _namespace as xp
from .._base.arguments import array_of, arrays_of, cast, counting, one_of
from .._base.modules import lacking
from .._base.types import ArrayLike, DTypeLike, Varied, working_type
from .._core import Array

# fmt: off
__all__ = [
    "bandwidth", "block_diag", "cho_factor", "cho_solve", "circulant", "companion", "convolution_matrix",
    "dft", "expm", "fiedler", "fiedler_companion", "hadamard", "hankel", "helmert", "hilbert", "khatri_rao",
    "leslie", "lu", "lu_factor", "lu_solve", "solve_triangular", "toeplitz",
]
# fmt: on
__getattr__ = lacking(__name__)

_TRANSPOSES = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}
# Up to this norm, Padé's approximant of degree 13 has the precision of float64 (Higham, 2005).
_PADE_DEGREE, _PADE_NORM = 13, 5.37


def _matrix(name: str, a: ArrayLike, check_finite: bool = False) -> Array:
    matrix = xp.asarray_chkfinite(a) if check_finite else array_of(a)
    if matrix.ndim != 2:
        raise errors.ValueError(f"{name}: the shape {matrix.shape} is not that of a matrix.")
    return matrix


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
) -> Array:
    """The `x` with `a @ x == b`, from one triangle of `a`. `trans` 'T' transposes it; 'C' conjugates too."""
    one_of("solve_triangular: `trans`", trans, _TRANSPOSES)
    matrix, targets = map(xp.asarray_chkfinite, arrays_of([a, b])) if check_finite else arrays_of([a, b])
    if _TRANSPOSES[trans] != "N":
        matrix, lower = (matrix.conj() if _TRANSPOSES[trans] == "C" else matrix).mT, not lower
    are_vectors = targets.ndim == matrix.ndim - 1
    targets = targets[..., None] if are_vectors else targets
    if lower:  # Elimination leaves an upper triangle as it is, and so only substitutes.
        matrix, targets = matrix[..., ::-1, ::-1], targets[..., ::-1, :]
    matrix = xp.triu(matrix, int(unit_diagonal))
    if unit_diagonal:
        matrix = matrix + xp.eye(matrix.shape[-1], dtype=matrix.dtype, device=matrix.device)
    solution = linalg.solve(matrix, targets)[..., :: -1 if lower else 1, :]
    return (solution[..., 0] if are_vectors else solution).copy()


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """Cholesky's factor, and `lower`, for `cho_solve`."""
    return linalg.cholesky(xp.asarray_chkfinite(a) if check_finite else a, upper=not lower), lower


def cho_solve(
    c_and_lower: tuple[Array, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """The `x` with `a @ x == b`, from what `cho_factor` gave for `a`."""
    factor, lower = c_and_lower
    halfway = solve_triangular(factor, b, "N" if lower else "C", lower, check_finite=check_finite)
    return solve_triangular(factor, halfway, "C" if lower else "N", lower)


def lu_factor(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """L and U in one matrix, and the row that each was exchanged with. Each column takes a few launches."""
    matrix = _matrix("lu_factor", a, check_finite)
    work = _core.astype(matrix, working_type(matrix.dtype))
    rows, columns = counting(len(work), work)[:, None], counting(work.shape[1], work)
    pivots = xp.zeros(min(work.shape), np.int32, device=work.device)
    for step in range(pivots.size):
        # Each step has the shapes of the last, so all share their kernels.
        column = work[:, step : step + 1]
        best = xp.where(rows < step, -1, abs(column.real) + abs(column.imag)).argmax()
        pivots[step], top = best, work[best]
        work = xp.where(rows == step, top, xp.where(rows == best, work[step], work))
        factors = xp.where(top[step] == 0, 0, work[:, step : step + 1] / top[step])
        eliminated = xp.where(columns == step, factors, work - factors * top)
        work = xp.where((rows > step) & (columns >= step), eliminated, work)
    return work, pivots


def _order_of(pivots: Array, count: int) -> Array:
    order = np.arange(count)
    for step, other in enumerate(pivots.tolist()):
        order[[step, other]] = order[[other, step]]
    return array_of(order, pivots)


def lu(
    a: ArrayLike, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, ...]:
    """P, L and U with `P @ L @ U == a`; or with `permute_l`, `P @ L` and U."""
    both, pivots = lu_factor(a, check_finite=check_finite)
    rank, places = pivots.size, xp.argsort(_order_of(pivots, len(both)))
    lower = xp.tril(both[:, :rank], -1) + xp.eye(len(both), rank, dtype=both.dtype, device=both.device)
    if permute_l:
        return lower[places], xp.triu(both[:rank])
    return xp.eye(len(both), dtype=both.real.dtype, device=both.device)[places], lower, xp.triu(both[:rank])


def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: ArrayLike,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """The `x` with `a @ x == b`, from what `lu_factor` gave for `a`. `trans` is as for `solve_triangular`."""
    both, pivots = lu_and_piv
    order, targets = _order_of(pivots, len(both)), array_of(b, both)
    if check_finite:
        xp.asarray_chkfinite(targets)
    if len(targets) != len(both):
        raise errors.ValueError(
            f"lu_solve: the shapes {both.shape} and {targets.shape} differ in their rows."
        )
    if trans == 0:
        return solve_triangular(both, solve_triangular(both, targets[order], lower=True, unit_diagonal=True))
    return solve_triangular(both, solve_triangular(both, targets, trans), trans, True, True)[
        xp.argsort(order)
    ]


def expm(a: ArrayLike) -> Array:
    """The exponential of each matrix, by scaling, Padé's approximant, and squaring. Waits."""
    given = array_of(a)
    if given.ndim < 2 or given.shape[-2] != given.shape[-1]:
        raise errors.LinAlgError(f"expm takes square matrices, got the shape {given.shape}.")
    matrix = cast(given, _core.result_type(given, np.float64))
    if matrix.size == 0:
        return matrix.copy()
    norm = float(linalg.matrix_norm(matrix, ord=1).max())
    squarings = max(math.frexp(norm / _PADE_NORM)[1], 0)
    matrix, degree = matrix / 2**squarings, _PADE_DEGREE
    weights = [math.comb(degree, k) / math.perm(2 * degree, k) for k in range(degree + 1)]
    powers = [xp.eye(matrix.shape[-1], device=matrix.device), matrix @ matrix]
    while len(powers) <= degree // 2:
        powers.append(powers[-1] @ powers[1])
    even, odd = (sum(map(_core.multiply, weights[first::2], powers), 0 * matrix) for first in (0, 1))
    odd = matrix @ odd
    result = linalg.solve(even - odd, even + odd)
    for _ in range(squarings):
        result = result @ result
    return cast(result, working_type(given.dtype))


def khatri_rao(a: ArrayLike, b: ArrayLike) -> Array:
    """Kronecker's product of each column of `a` with that of `b`."""
    first, second = (_matrix("khatri_rao", each) for each in arrays_of([a, b]))
    if first.shape[1] != second.shape[1]:
        raise errors.ValueError(
            f"khatri_rao: the shapes {first.shape} and {second.shape} differ in their columns."
        )
    return (first[:, None] * second).reshape(len(first) * len(second), first.shape[1])


def bandwidth(a: ArrayLike) -> tuple[int, int]:
    """Waits, and gives how far the nonzero elements reach below and above the diagonal."""
    matrix = _matrix("bandwidth", a)
    offsets = xp.where(
        matrix != 0, counting(matrix.shape[1], matrix) - counting(len(matrix), matrix)[:, None], 0
    )
    return -int(offsets.min(initial=0)), int(offsets.max(initial=0))


def block_diag(*arrs: ArrayLike) -> Array:
    """The matrices along the diagonal of one, among zeros."""
    blocks = [_matrix("block_diag", xp.atleast_2d(each)) for each in arrays_of(arrs or [[]])]
    shape = [sum(each.shape[axis] for each in blocks) for axis in (0, 1)]
    result, row, column = xp.zeros(shape, _core.result_type(*blocks), device=blocks[0].device), 0, 0
    for each in blocks:
        result[row : (row := row + len(each)), column : (column := column + each.shape[1])] = each
    return result


def hankel(c: ArrayLike, r: ArrayLike | None = None) -> Array:
    """The matrix with the first column `c` and the last row `r`, constant along its antidiagonals."""
    column = xp.ravel(c)
    row = xp.zeros_like(column) if r is None else xp.ravel(array_of(r, column))
    return xp.append(column, row[1:])[counting(column.size, column)[:, None] + counting(row.size, column)]


def toeplitz(c: ArrayLike, r: ArrayLike | None = None) -> Array:
    """The matrix with the first column `c` and the first row `r`, constant along its diagonals."""
    column = xp.ravel(c)
    return hankel(column[::-1], column.conj() if r is None else r)[::-1].copy()


def circulant(c: ArrayLike) -> Array:
    """The matrix whose columns are `c`, rolled further in each."""
    column = xp.ravel(c)
    return toeplitz(column, xp.roll(column[::-1], 1))


def convolution_matrix(a: ArrayLike, n: int, mode: str = "full") -> Array:
    """The matrix whose product with a vector of `n` elements is `convolve(a, vector, mode)`."""
    one_of("convolution_matrix: `mode`", mode, ("full", "same", "valid"))
    vector = array_of(a)
    if vector.ndim != 1 or vector.size == 0 or n < 1:
        raise errors.ValueError("convolution_matrix takes a vector with elements, and an `n` from 1 up.")
    full = toeplitz(xp.pad(vector, (0, n - 1)), xp.zeros(n, vector.dtype, device=vector.device))
    margin = min(n, vector.size) - 1
    return {
        "full": full,
        "same": full[margin // 2 : len(full) - (margin + 1) // 2],
        "valid": full[margin : len(full) - margin],
    }[mode]


def companion(a: ArrayLike) -> Array:
    """The matrix whose eigenvalues are the roots of a polynomial, given from its highest power down."""
    terms = array_of(a)
    if terms.ndim != 1 or terms.size < 2 or terms[0] == 0:
        raise errors.ValueError(
            "companion takes a vector of two or more coefficients, whose first is not zero."
        )
    first = -terms[1:] / terms[0]
    return xp.vstack([first, xp.eye(first.size - 1, first.size, dtype=first.dtype, device=first.device)])


def leslie(f: ArrayLike, s: ArrayLike) -> Array:
    """The matrix of a population's model, with its fertilities `f` and chances of survival `s`."""
    births, survivals = arrays_of([f, s])
    if births.ndim != 1 or survivals.size == 0 or survivals.shape != (births.size - 1,):
        raise errors.ValueError(
            "leslie takes two vectors with elements, of which the second is shorter by one."
        )
    return xp.vstack([births, xp.diag(survivals, -1)[1:]])


def fiedler(a: ArrayLike) -> Array:
    """The matrix of the distances between the elements."""
    vector = xp.ravel(a)
    return abs(vector[:, None] - vector)


def fiedler_companion(a: ArrayLike) -> Array:
    """A matrix of five diagonals with the eigenvalues of `companion(a)`."""
    terms = -companion(a)[0]
    size = terms.size
    result = xp.zeros((size + 2, size + 2), terms.dtype, device=terms.device)
    even, odd = counting(size, terms)[::2], counting(size, terms)[1::2]
    result[even, even + 2], result[odd + 2, odd], result[1, 0] = 1, 1, 1
    result[0, 0] = -terms[0]
    result[odd - 1, odd], result[even[1:], even[1:] - 1] = -terms[odd], -terms[even[1:]]
    return result[:size, :size].copy()


def hadamard(n: int, dtype: DTypeLike = int) -> Array:
    """Sylvester's matrix of ones and minus ones with orthogonal rows. `n` is a power of 2."""
    if n < 1 or n & (n - 1):
        raise errors.ValueError(f"hadamard: {n} is not a power of 2.")
    return cast(xp.where(xp.bitwise_count(xp.arange(n)[:, None] & xp.arange(n)) % 2 == 0, 1, -1), dtype)


def helmert(n: int, full: bool = False) -> Array:
    """Helmert's orthonormal contrasts, and with `full` the row of the mean before them."""
    rows, columns = xp.arange(n)[:, None], xp.arange(n)
    contrasts = xp.where(columns == rows, -rows, columns < rows) / xp.sqrt(rows * (rows + 1.0))
    return xp.where(rows == 0, 1 / math.sqrt(n), contrasts)[0 if full else 1 :]  # type: ignore[no-any-return]


def hilbert(n: int) -> Array:
    """The matrix of `1 / (i + j + 1)`."""
    return 1 / (xp.arange(n)[:, None] + xp.arange(n) + 1)


def dft(n: int, scale: Varied = None) -> Array:
    """The matrix of the discrete Fourier transform, divided by 'n' or 'sqrtn' if `scale` says so."""
    divisors = {None: 1, "n": n, "sqrtn": math.sqrt(n)}
    one_of("dft: `scale`", scale, divisors)
    return (
        xp.exp(-2j * math.pi / max(n, 1) * (xp.arange(n)[:, None] * xp.arange(n) % max(n, 1)))
        / divisors[scale]
    )
