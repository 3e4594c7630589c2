"""Drive a GPU safely and fast, or run the same kernels without one.

Arrays have NumPy's and CuPy's functions, and fuse by themselves. `compile` and `load` give your own kernels,
whose launches are checked. Importing this starts neither a driver nor a compiler, and NumPy is imported when
the first name is used.
"""

import importlib as _importlib

from ._core import __version__ as __version__
from ._interop import imports as _imports

TYPE_CHECKING = False  # As `typing`'s, which is slow to import.
if TYPE_CHECKING:
    from ml_dtypes import bfloat16 as bfloat16

    from . import cuda as cuda
    from . import cupy as cupy
    from . import cupyx as cupyx
    from . import errors as errors
    from . import exceptions as exceptions
    from . import fft as fft
    from . import lib as lib
    from . import linalg as linalg
    from . import polynomial as polynomial
    from . import random as random
    from . import scipy as scipy
    from . import testing as testing
    from ._array.inspection import __array_api_version__ as __array_api_version__
    from ._array.inspection import __array_namespace_info__ as __array_namespace_info__
    from ._namespace import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return _importlib.import_module("._loading", __name__).find(name)

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})


del TYPE_CHECKING

_imports.when_imported("dask.array", "cutwater._interop.dask_chunks")
_imports.when_imported("einops._backends", "cutwater._interop.einops_backend")
