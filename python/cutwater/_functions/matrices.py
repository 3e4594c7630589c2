"""Diagonals and triangles, and their indices."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, cast, constant, counting, expect_array
from .._base.orders import laid_out, letter_of
from .._base.types import FLOAT64, ArrayLike, DeviceLike, DTypeLike, Order, StreamLike
from .._core import Array
from .ranges import arange
from .views import ravel

# fmt: off
__all__ = [
    "diag", "diag_indices", "diag_indices_from", "diagflat", "eye", "fill_diagonal", "identity",
    "mask_indices", "tri", "tril", "tril_indices", "tril_indices_from", "triu", "triu_indices",
    "triu_indices_from", "vander",
]
# fmt: on


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    stream: StreamLike | None = None,
) -> Array:
    """`N` rows of `M` elements, with ones on diagonal `k` and zeros elsewhere."""
    result = _core.eye(N, N if M is None else M, k, FLOAT64 if dtype is None else dtype, device, stream)
    return laid_out(result, letter_of(order, "C", "CF"))


def identity(
    n: int, dtype: DTypeLike = None, *, device: DeviceLike = None, stream: StreamLike | None = None
) -> Array:
    """The identity matrix with `n` rows."""
    return eye(n, dtype=dtype, device=device, stream=stream)


def diag(v: ArrayLike, k: int = 0) -> Array:
    """Of a matrix, a view of diagonal `k`. Of a vector, a square matrix with it on that diagonal."""
    return _core.diag(array_of(v), k)


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """A square matrix with the flattened array on diagonal `k`."""
    return diag(ravel(v), k)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> Array:
    """`N` rows of `M` elements, with ones up to diagonal `k` and zeros above it."""
    return cast(arange(N)[:, None] + k >= arange(N if M is None else M), dtype)


def _as_matrices(m: ArrayLike) -> Array:
    array = array_of(m)
    return _core.broadcast_to(array, array.shape * 2) if array.ndim == 1 else array


def tril(m: ArrayLike, k: int = 0) -> Array:
    """The matrices in the last two axes, with zeros above diagonal `k`."""
    return _core.tril(_as_matrices(m), k)


def triu(m: ArrayLike, k: int = 0) -> Array:
    """The matrices in the last two axes, with zeros below diagonal `k`."""
    return _core.triu(_as_matrices(m), k)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Array:
    """A row for each element, of its powers below `N`."""
    vector = array_of(x)
    if vector.ndim != 1:
        raise errors.ValueError(f"vander: the shape {vector.shape} is not 1-d. Flatten the array.")
    dtype = _core.result_type(vector, np.int64)
    powers = counting(vector.size if N is None else N, vector)
    return cast(vector, dtype)[:, None] ** cast(powers if increasing else powers[::-1], dtype)


def _side_of(name: str, array: Array) -> int:
    if array.ndim < 2 or len(set(array.shape)) != 1:
        raise errors.ValueError(f"{name}: the shape {array.shape} needs two or more axes, of one length.")
    return array.shape[0]


def fill_diagonal(a: Array, val: ArrayLike, wrap: bool = False) -> None:
    """Writes a number, or a vector repeated, to the main diagonal. With `wrap`, a tall matrix has several."""
    array = expect_array("fill_diagonal", a)
    if array.ndim != 2:
        _side_of("fill_diagonal", array)
    if type(val) is int:
        val = constant(val, array.dtype, array)  # One that does not fit is refused.
    if wrap and array.ndim == 2:
        array.flat[:: array.shape[1] + 1] = val
        return
    line = _core.as_strided(array, min(array.shape), sum(array.element_strides), 0)
    if isinstance(val, int | float | complex | np.generic) or (isinstance(val, Array) and val.ndim == 0):
        line[...] = val
    else:
        line.flat = val


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The indices of the main diagonal of an array with `ndim` axes of length `n`."""
    return (arange(n),) * ndim


def diag_indices_from(arr: Array) -> tuple[Array, ...]:
    """The indices of the array's main diagonal."""
    return diag_indices(_side_of("diag_indices_from", expect_array("diag_indices_from", arr)), arr.ndim)


def mask_indices(n: int, mask_func: Callable[[Array, int], Array], k: int = 0) -> tuple[Array, ...]:
    """The indices at which a function such as `triu` keeps a square matrix. Waits."""
    return _core.nonzero(mask_func(_core.ones((n, n), np.int8, None, None), k))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices up to diagonal `k` of `n` rows of `m` elements. Waits."""
    return _core.nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices from diagonal `k` on, of `n` rows of `m` elements. Waits."""
    return _core.nonzero(~tri(n, m, k - 1, bool))


def _matrix_shape(name: str, arr: Array) -> tuple[int, ...]:
    if arr.ndim != 2:
        raise errors.ValueError(f"{name}: the shape {arr.shape} is not that of a matrix.")
    return arr.shape


def tril_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for the matrix's shape."""
    rows, columns = _matrix_shape("tril_indices_from", arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for the matrix's shape."""
    rows, columns = _matrix_shape("triu_indices_from", arr)
    return triu_indices(rows, k, columns)
