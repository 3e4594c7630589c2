"""NumPy's functions whose defaults or meaning differ from those of ours, which follow the Array API standard.

Each takes the arguments that NumPy's requires in order, and the others by NumPy's names.
"""

# ruff: noqa: ANN401

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

import cutwater as cw
from cutwater import Array

from .._base.arguments import deliver
from .._base.types import in_double

Function = Callable[..., Any]


def _typed(value: Any) -> Any:
    """Outside its ufuncs, NumPy makes an array of a Python number, which then keeps its own type."""
    return np.asarray(value)[()] if type(value) in (int, float, complex) else value


def _with_typed_numbers(ours: Function) -> Function:
    return lambda *operands, **options: ours(*map(_typed, operands), **options)


def _on_the_host(ours: Function) -> Function:
    """NumPy's gives a bool, which programs compare with `is`."""
    return lambda *operands, **options: bool(ours(*operands, **options))


def _clip(array: Any, out: Array | None = None, **bounds: Any) -> Array:
    """NumPy's promotes a floating array with its bounds too, and has no loop for bfloat16."""
    dtype = cw.result_type(array, *(each for each in bounds.values() if each is not None))
    dtype = np.dtype(np.float32) if dtype.kind == "V" else dtype
    return cw.clip(cw.astype(array, dtype, copy=False), out=out, **bounds)


def _floor_divide(x: Any, y: Any, out: Array | tuple[Array] | None = None) -> Array:
    """With an infinity, NumPy follows Python, where the standard gives the quotient itself."""
    dtype = cw.result_type(x, y)
    if dtype.kind != "f":
        return cw.floor_divide(x, y, out=out)
    quotient = cw.floor_divide(x, y)
    x, y = (
        each if isinstance(each, Array) else cw.full((), each, dtype, device=quotient.device)
        for each in (x, y)
    )
    quotient = cw.where(cw.isinf(y) & cw.isfinite(x) & (x != 0) & cw.signbit(quotient), -1, quotient)
    quotient = cw.where(cw.isinf(x) & (y != 0), cw.nan, quotient)
    return deliver("floor_divide", quotient, out[0] if isinstance(out, tuple) else out)


def _lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[Array, Array, np.int32, Array]:
    dtype, wide = in_double(cw.result_type(a, b))
    solution, residuals, rank, values = cw.linalg.lstsq(cw.astype(a, wide), cw.astype(b, wide), rcond)
    real = cw.finfo(dtype).dtype
    return solution.astype(dtype, copy=False), residuals.astype(real), rank, values.astype(real)


@functools.cache
def _gives_real_eigenvalues() -> bool:
    """Some versions of NumPy do, where a real matrix has no others."""
    return bool(np.linalg.eigvals(np.eye(1)).dtype.kind == "f")


def _stays_real(matrix: Array, values: Array) -> bool:
    return matrix.dtype.kind != "c" and _gives_real_eigenvalues() and not cw.any(values.imag)


def _eigvals(a: Array) -> Array:
    values = cw.linalg.eigvals(a)
    return values.real.copy() if _stays_real(a, values) else values


def _eig(a: Array) -> Any:
    result = cw.linalg.eig(a)
    return type(result)(*(part.real.copy() for part in result)) if _stays_real(a, result[0]) else result


MEANINGS: dict[Function, Function] = {
    np.allclose: _on_the_host(cw.allclose),
    np.array_equal: _on_the_host(_with_typed_numbers(cw.array_equal)),
    np.array_equiv: _on_the_host(_with_typed_numbers(cw.array_equiv)),
    np.clip: _clip,
    np.dot: _with_typed_numbers(cw.dot),
    np.floor_divide: _floor_divide,
    np.isin: _with_typed_numbers(cw.isin),
    np.linalg.eig: _eig,
    np.linalg.eigvals: _eigvals,
    np.linalg.lstsq: _lstsq,
    np.searchsorted: _with_typed_numbers(cw.searchsorted),
}
