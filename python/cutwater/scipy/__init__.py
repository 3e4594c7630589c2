"""SciPy's functions on the device, as `cupyx.scipy` has them. Each sub-package loads when it is named."""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from .. import _namespace as xp
from .._base.modules import lacking

if TYPE_CHECKING:
    from . import fft, fftpack, linalg, ndimage, signal, sparse, special

__all__ = ["fft", "fftpack", "get_array_module", "linalg", "ndimage", "signal", "sparse", "special"]


def __getattr__(name: str) -> object:
    return importlib.import_module(f"{__name__}.{name}") if name in __all__ else lacking(__name__)(name)


def get_array_module(*args: object) -> ModuleType:
    """This module if any argument is one of our arrays or sparse matrices, else `scipy`."""
    is_ours = xp.get_array_module(*args) is sys.modules["cutwater"]
    return importlib.import_module(__name__ if is_ours else "scipy")
