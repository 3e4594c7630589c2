"""Questions about types and memory, which need no values."""

from __future__ import annotations

import sys
from types import ModuleType

import numpy as np

from .. import _core, errors
from .._base import arguments, types
from .._base.types import DType, DTypeLike, HostArray, Varied, inexact_type, is_inexact, kind, real_type
from .._core import Array

# fmt: off
__all__ = [
    "byte_bounds", "can_cast", "common_type", "finfo", "get_array_module", "iinfo", "isdtype",
    "may_share_memory", "min_scalar_type", "promote_types", "result_type", "shares_memory",
]
# fmt: on

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


def _dtype_in(item: Array | DTypeLike) -> DType:
    return item.dtype if isinstance(item, Array | np.ndarray) else _core.dtype(item)


def result_type(*arrays_and_dtypes: Varied) -> DType:
    """The type that these arrays, dtypes and numbers promote to."""
    return _core.result_type(
        *(each.dtype if isinstance(each, np.ndarray) else each for each in arrays_and_dtypes)
    )


def promote_types(type1: DTypeLike, type2: DTypeLike) -> DType:
    """The type that two types promote to."""
    return _core.result_type(_core.dtype(type1), _core.dtype(type2))


def can_cast(from_: Array | DTypeLike, to: DTypeLike, casting: str = "safe") -> bool:
    """Whether a type, or an array's, converts to `to` under one of NumPy's rules."""
    return arguments.can_cast(_dtype_in(from_), _core.dtype(to), casting)


def common_type(*arrays: Array | HostArray) -> type[np.generic]:
    """The floating or complex type that holds all the arrays. Integers count as float64."""
    if any(each.dtype.kind == "b" for each in arrays):
        raise errors.TypeError("common_type: bool is no number. Convert it with astype.")
    dtypes = [inexact_type(each.dtype) for each in arrays]
    return _core.result_type(*dtypes).type if dtypes else np.float16


def min_scalar_type(a: Varied) -> DType:
    """The narrowest type that holds a number. Of an array, its own."""
    return a.dtype if isinstance(a, Array) else np.min_scalar_type(a)


def isdtype(dtype: DTypeLike, kind: Varied) -> bool:
    """Whether the type is `kind`: a type, a name such as 'real floating', or any in a tuple of them."""
    if isinstance(kind, tuple):
        return any([isdtype(dtype, each) for each in kind])  # noqa: C419 (Each is checked.)
    if not isinstance(kind, str):
        return _core.dtype(dtype) == _core.dtype(kind)
    arguments.one_of("A type's `kind`", kind, _KINDS)
    return types.kind(_core.dtype(dtype)) in _KINDS[kind]


class _Limits:
    _shown: tuple[str, ...]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)}' for name in self._shown)})"


class finfo(_Limits):
    """The limits of a floating type, or of a complex type's parts, with NumPy's names, as Python numbers."""

    _shown = ("eps", "min", "max", "smallest_normal", "dtype")

    def __init__(self, dtype: Array | DTypeLike, /) -> None:
        given = _dtype_in(dtype)
        if not is_inexact(given):
            raise errors.ValueError(f"finfo: {given} is not a floating type. Use iinfo for an integer type.")
        self.dtype = real_type(given)
        limits = (sys.modules["ml_dtypes"] if given.kind == "V" else np).finfo(self.dtype)
        self.bits, self.nmant, self.nexp = int(limits.bits), int(limits.nmant), int(limits.nexp)
        self.minexp, self.maxexp, self.precision = (
            int(limits.minexp),
            int(limits.maxexp),
            int(limits.precision),
        )
        self.eps, self.epsneg, self.resolution = (
            float(limits.eps),
            float(limits.epsneg),
            10.0**-self.precision,
        )
        self.min, self.max = float(limits.min), float(limits.max)
        self.tiny = self.smallest_normal = float(limits.smallest_normal)
        self.smallest_subnormal = float(limits.smallest_subnormal)


class iinfo(_Limits):
    """The `min`, `max` and `bits` of an integer type."""

    _shown = ("min", "max", "dtype")

    def __init__(self, dtype: Array | DTypeLike, /) -> None:
        self.dtype = _dtype_in(dtype)
        if kind(self.dtype) not in "iu":
            raise errors.ValueError(
                f"iinfo: {self.dtype} is not an integer type. Use finfo for a floating type."
            )
        limits = np.iinfo(self.dtype)
        self.bits, self.min, self.max = limits.bits, limits.min, limits.max


def get_array_module(*args: object) -> ModuleType:
    """`cutwater` if any argument is one of its arrays or sparse matrices, else `numpy`."""
    is_ours = (isinstance(each, Array) or isinstance(getattr(each, "data", None), Array) for each in args)
    return sys.modules["cutwater"] if any(is_ours) else np


def _placed(array: Varied) -> Varied:
    """A host array that has an Array's addresses, and so must never be read."""
    if not isinstance(array, Array):
        return array

    class Addresses:
        __array_interface__ = {  # noqa: RUF012
            "version": 3,
            "data": (array._address() or 1, True),
            "shape": array.shape,
            "strides": array.strides,
            "typestr": f"V{array.itemsize}",
        }

    return np.asarray(Addresses())


def may_share_memory(a: Array, b: Array, max_work: Varied = None) -> bool:
    """Whether the ranges of addresses that the two span overlap."""
    return np.may_share_memory(_placed(a), _placed(b))


def shares_memory(a: Array, b: Array, max_work: Varied = None) -> bool:
    """Whether the two have an element in common."""
    return (
        may_share_memory(a, b)
        if max_work in (0, "MAY_SHARE_BOUNDS")
        else np.shares_memory(_placed(a), _placed(b))
    )


def byte_bounds(a: Array) -> tuple[int, int]:
    """The lowest address of the array's elements, and that just after the highest."""
    return np.lib.array_utils.byte_bounds(_placed(a))
