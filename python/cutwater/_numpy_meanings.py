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

Function = Callable[..., Any]

_ABSENT: Any = object()


def _typed(value: Any) -> Any:
    """Outside its ufuncs, NumPy makes an array of a Python number, which then keeps its own type."""
    return np.asarray(value)[()] if type(value) in (int, float, complex) else value


def _with_typed_numbers(ours: Function) -> Function:
    return lambda *operands, **options: ours(*map(_typed, operands), **options)


def _keeping_layout(ours: Function) -> Function:
    return lambda *operands, order="K", subok=False, **options: ours(*operands, order=order, **options)


def _full_like(model: Array, value: Any, **options: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        value = cw.asarray(value, device=model.device)
    return _keeping_layout(cw.full_like)(model, value, **options)


def _clip(array: Any, out: Array | None = None, **bounds: Any) -> Array:
    """NumPy's promotes a floating array with its bounds too."""
    dtype = cw.result_type(array, *(each for each in bounds.values() if each is not None))
    return cw.clip(cw.astype(array, dtype, copy=False), out=out, **bounds)


def _diff(array: Array, n: int = 1, axis: int = -1, **ends: Any) -> Array:
    return array if n == 0 else cw.diff(array, n, axis, **{name: _typed(end) for name, end in ends.items()})


def _floor_divide(x: Any, y: Any, out: Array | None = None) -> Array:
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
    return cw.where(cw.isinf(x) & (y != 0), cw.nan, quotient, out=out)


def _in_double(*arrays: Array) -> tuple[cw.DType, list[Array]]:
    """The results' type, and the operands as NumPy factorizes them. Its cutoffs need that precision."""
    types = (cw.result_type(each) for each in arrays)
    dtype = cw.result_type(*(each if each.kind in "fc" else cw.float64 for each in types))
    return dtype, [cw.astype(each, cw.result_type(dtype, cw.float64), copy=False) for each in arrays]


def _pinv(a: Array, rcond: Any = None, rtol: Any = _ABSENT) -> Array:
    dtype, (wide,) = _in_double(a)
    if rtol is _ABSENT:
        rtol = 1e-15 if rcond is None else None
    elif rtol is None and rcond is None:
        rtol = max(a.shape[-2:], default=0) * cw.finfo(dtype).eps
    return cw.linalg.pinv(wide, rcond, rtol=rtol).astype(dtype, copy=False)


def _lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[Array, Array, int, Array]:
    dtype, (matrix, targets) = _in_double(a, b)
    solution, residuals, rank, values = cw.linalg.lstsq(matrix, targets, rcond)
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


def _placed(array: Any) -> Any:
    """A host array that has an Array's addresses, and so must never be read."""
    if not isinstance(array, Array):
        return array

    class Addresses:
        __array_interface__ = {  # noqa: RUF012
            "version": 3,
            "data": (array._address() or 1, True),
            "shape": array.shape,
            "strides": tuple(step * array.itemsize for step in array.strides),
            "typestr": f"V{array.itemsize}",
        }

    return np.asarray(Addresses())


def _by_address(question: Function) -> Function:
    return lambda a, b, **options: question(_placed(a), _placed(b), *options.values())


MEANINGS: dict[Function, Function] = {
    np.clip: _clip,
    np.diff: _diff,
    np.floor_divide: _floor_divide,
    np.full_like: _full_like,
    np.linalg.eig: _eig,
    np.linalg.eigvals: _eigvals,
    np.linalg.lstsq: _lstsq,
    np.linalg.pinv: _pinv,
    np.may_share_memory: _by_address(np.may_share_memory),
    np.shares_memory: _by_address(np.shares_memory),
    **{
        getattr(np, name): _with_typed_numbers(getattr(cw, name))
        for name in ("append", "array_equal", "dot", "isin", "searchsorted")
    },
    **{
        getattr(np, name): _keeping_layout(getattr(cw, name))
        for name in ("astype", "copy", "empty_like", "ones_like", "zeros_like")
        if hasattr(np, name)
    },
}
