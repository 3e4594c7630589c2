"""What the Array API standard lets a program ask about the namespace."""

import sys
from types import ModuleType

import numpy as np

from .. import _core, errors
from .._base.types import DeviceLike, DType, Varied
from .._core import Array, Device
from .._functions.inspection import isdtype

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
__array_api_version__ = _VERSIONS[-1]


class __array_namespace_info__:
    """What this namespace offers. Every device has the same types."""

    def capabilities(self) -> dict[str, bool | int]:
        """Which of the standard's optional parts are here."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": _core.max_rank}

    def default_device(self) -> Device:
        """Where this thread makes new arrays."""
        return Device.current()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        """The default type of each kind."""
        Device(device)
        kinds = {"real floating": float, "complex floating": complex, "integral": int, "indexing": int}
        return {name: _core.dtype(number) for name, number in kinds.items()}

    def dtypes(self, *, device: DeviceLike = None, kind: Varied = None) -> dict[str, DType]:
        """The standard's types by name, or those of one `kind`. The half types are not among them."""
        Device(device)
        every = map(np.dtype, ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"))
        return {dtype.name: dtype for dtype in every if kind is None or isdtype(dtype, kind)}

    def devices(self) -> tuple[Device, ...]:
        """The GPUs, then the CPU devices."""
        return tuple(_core.devices())


def namespace_of(array: Array, /, *, api_version: str | None = None) -> ModuleType:
    """The `cutwater` module."""
    if api_version is not None and api_version not in _VERSIONS:
        raise errors.ValueError(
            f"cutwater does not offer version '{api_version}' of the Array API standard. Choose from:"
            f" {', '.join(_VERSIONS)}."
        )
    return sys.modules["cutwater"]
