"""What NumPy and CuPy call the things that the Array API standard names otherwise."""

import sys
from types import ModuleType

from . import _core, _grids, cuda

ndarray = _core.Array

bool_ = _core.bool
double = _core.float64
intp = _core.int64
single = _core.float32

mgrid = _grids.DenseGrid()
ogrid = _grids.OpenGrid()

absolute = _core.abs
amax = _core.max
amin = _core.min
arccos = _core.acos
arccosh = _core.acosh
arcsin = _core.asin
arcsinh = _core.asinh
arctan = _core.atan
arctan2 = _core.atan2
arctanh = _core.atanh
around = _core.round
asanyarray = _core.asarray
concatenate = _core.concat
conjugate = _core.conj
degrees = _core.rad2deg
fix = _core.trunc
invert = _core.bitwise_invert
left_shift = _core.bitwise_left_shift
mod = _core.remainder
power = _core.pow
radians = _core.deg2rad
right_shift = _core.bitwise_right_shift
true_divide = _core.divide


def get_array_module(*arrays: object) -> ModuleType:
    """`cutwater` if any argument is an Array, else `numpy`."""
    if any(isinstance(array, _core.Array) for array in arrays):
        return sys.modules["cutwater"]
    import numpy

    return numpy


def get_default_memory_pool() -> cuda.MemoryPool:
    """The current device's pool, with CuPy's methods."""
    return cuda.MemoryPool()


__all__ = [
    "absolute",
    "amax",
    "amin",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "around",
    "asanyarray",
    "bool_",
    "concatenate",
    "conjugate",
    "degrees",
    "double",
    "fix",
    "get_array_module",
    "get_default_memory_pool",
    "intp",
    "invert",
    "left_shift",
    "mgrid",
    "mod",
    "ndarray",
    "ogrid",
    "power",
    "radians",
    "right_shift",
    "single",
    "true_divide",
]
