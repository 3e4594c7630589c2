"""An array as text. Of one that NumPy abridges, only what is shown is computed and downloaded."""

import numpy as np

from .. import _core
from .._base.types import HostArray
from .._core import Array


def readable(array: Array) -> HostArray:
    """The values, as float32 if they are bfloat16."""
    return (_core.astype(array, np.float32) if array.dtype.kind == "V" else array).numpy()


def _ends_of(array: Array, count: int) -> Array:
    """A copy in which each axis keeps only `count` elements at each end, if it has more."""
    paired_shape, paired_strides = [], []
    for length, stride in zip(array.shape, array.element_strides, strict=True):
        if length > 2 * count:
            paired_shape += [2, count]
            paired_strides += [(length - count) * stride, stride]
        elif length != 1:
            paired_shape.append(length)
            paired_strides.append(stride)
    shape = [min(length, 2 * count) for length in array.shape]
    return _core.reshape(_core.as_strided(array, paired_shape, paired_strides, 0), shape, True)


def _values_text(array: Array, separator: str, prefix: str) -> str:
    options = np.get_printoptions()
    shown = options["edgeitems"]
    if array.size <= options["threshold"] or not 0 < shown < array.size:
        return np.array2string(readable(array), separator=separator, prefix=prefix)
    # With one more at each end, NumPy still finds something to leave out.
    return np.array2string(
        readable(_ends_of(array, shown + 1)), separator=separator, prefix=prefix, threshold=0
    )


def to_text(array: Array) -> str:
    return _values_text(array, " ", "") if array.ndim else str(readable(array))


def to_repr(array: Array) -> str:
    text = _values_text(array, ", ", "Array(")
    shape = f", shape={array.shape}" if array.size == 0 or "..." in text else ""
    return f"Array({text}{shape}, dtype={array.dtype}, device='{array.device}')"


def formatted(array: Array, specification: str) -> str:
    return format(array.item(), specification) if specification else to_text(array)
