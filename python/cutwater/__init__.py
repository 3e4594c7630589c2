"""Drive a GPU safely and fast, or run the same kernels without one.

Arrays follow the Array API standard, and fuse by themselves. `compile` and `load` give your own kernels,
whose launches are checked. Importing this starts neither a driver nor a compiler.
"""

from . import _dask, _einops, _imports
from . import cuda as cuda
from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import random as random
from ._core import *  # noqa: F403
from ._core import __array_api_version__ as __array_api_version__
from ._core import __array_namespace_info__ as __array_namespace_info__
from ._core import __version__ as __version__
from ._core import _load_array as _load_array
from ._histogram import histogram as histogram
from ._numpy_names import *  # noqa: F403
from ._numpy_views import *  # noqa: F403
from .errors import ArgumentError as ArgumentError
from .errors import CaptureError as CaptureError
from .errors import ClosedError as ClosedError
from .errors import CompileError as CompileError
from .errors import DeviceError as DeviceError
from .errors import Error as Error
from .errors import HostFallbackWarning as HostFallbackWarning
from .errors import KernelFault as KernelFault
from .errors import LoadError as LoadError
from .errors import OutOfMemoryError as OutOfMemoryError

e = 2.718281828459045
pi = 3.141592653589793
inf = float("inf")
nan = float("nan")
newaxis = None

_imports.when_imported("dask.array", _dask.register)
_imports.when_imported("einops._backends", _einops.register)
