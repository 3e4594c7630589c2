"""The names of argument types, and questions about element types."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias

import numpy as np

from .._core import Array, Device

if TYPE_CHECKING:
    from numpy.typing import ArrayLike as _HostLike
    from numpy.typing import DTypeLike as _DTypeLike
else:
    _HostLike = _DTypeLike = object


class StreamLike(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = _DTypeLike | None
HostArray: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Number: TypeAlias = complex | np.generic
Operand: TypeAlias = Array | Number
ArrayLike: TypeAlias = Array | _HostLike
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = Shape | None
Order: TypeAlias = str | None
DeviceLike: TypeAlias = Device | str | int | None
# An argument that NumPy takes in many forms, or a result whose form depends on the arguments.
Varied: TypeAlias = Any

FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
INT64: DType = np.dtype(np.int64)


def kind(item: Array | DType) -> str:
    """'b', 'i', 'u', 'f' or 'c'. NumPy itself calls bfloat16 a 'V'."""
    letter = (item.dtype if isinstance(item, Array) else item).kind
    return "f" if letter == "V" else letter


def is_complex(item: Array | DType) -> bool:
    return kind(item) == "c"


def is_inexact(item: Array | DType) -> bool:
    return kind(item) in "fc"


def inexact_type(dtype: DType) -> DType:
    """float64 for bool and integers."""
    return dtype if is_inexact(dtype) else FLOAT64


def working_type(dtype: DType) -> DType:
    """As `inexact_type`, but float32 for the half types."""
    return FLOAT32 if kind(dtype) == "f" and dtype.itemsize == 2 else inexact_type(dtype)


def real_type(dtype: DType) -> DType:
    """That of a complex type's parts. Any other type is its own."""
    return (FLOAT32 if dtype.itemsize == 8 else FLOAT64) if is_complex(dtype) else dtype


def complex_type(dtype: DType) -> DType:
    return np.promote_types(working_type(dtype), np.complex64)


def in_double(dtype: DType) -> tuple[DType, DType]:
    """A factorization's type, and the one that NumPy computes it in. NumPy's cutoffs need that precision."""
    return inexact_type(dtype), np.promote_types(working_type(dtype), FLOAT64)
