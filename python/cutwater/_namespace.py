"""The public names of the package itself."""

# ruff: noqa: F403

from ._array import devices as _devices  # noqa: F401
from ._array import methods as _methods  # noqa: F401
from ._array.attributes import flatiter as flatiter
from ._configuration import show_config as show_config
from ._core import Array as Array
from ._core import Device as Device
from ._core import ElementFunction as ElementFunction
from ._core import Event as Event
from ._core import Graph as Graph
from ._core import Kernel as Kernel
from ._core import KernelAttributes as KernelAttributes
from ._core import KernelOutput as KernelOutput
from ._core import KernelReport as KernelReport
from ._core import LineCounts as LineCounts
from ._core import MemoryPool as MemoryPool
from ._core import Module as Module
from ._core import Occupancy as Occupancy
from ._core import PointerTable as PointerTable
from ._core import ProfileRow as ProfileRow
from ._core import Range as Range
from ._core import RawAccess as RawAccess
from ._core import Settings as Settings
from ._core import Stats as Stats
from ._core import Stream as Stream
from ._core import Timing as Timing
from ._core import Tuning as Tuning
from ._core import benchmark as benchmark
from ._core import borrow as borrow
from ._core import capture as capture
from ._core import compile as compile
from ._core import configure as configure
from ._core import copy2d as copy2d
from ._core import devices as devices
from ._core import elementwise as elementwise
from ._core import empty_managed as empty_managed
from ._core import empty_pinned as empty_pinned
from ._core import explain as explain
from ._core import link as link
from ._core import memory_pool as memory_pool
from ._core import pin as pin
from ._core import profile as profile
from ._core import settings as settings
from ._core import stats as stats
from ._core import synchronize as synchronize
from ._core import tune as tune
from ._core import unchecked as unchecked
from ._functions.applying import *
from ._functions.calculus import *
from ._functions.conversion import *
from ._functions.creation import *
from ._functions.cumulative import *
from ._functions.files import *
from ._functions.histograms import *
from ._functions.indexing import *
from ._functions.inspection import *
from ._functions.joining import *
from ._functions.logic import *
from ._functions.matrices import *
from ._functions.moments import *
from ._functions.numerics import *
from ._functions.numpys_own import *
from ._functions.padding import *
from ._functions.polynomials import *
from ._functions.products import *
from ._functions.ranges import *
from ._functions.reductions import *
from ._functions.sets import *
from ._functions.signals import *
from ._functions.sorting import *
from ._functions.statistics import *
from ._functions.vectorizing import *
from ._functions.views import *
from ._kernels.elementwise import ElementwiseKernel as ElementwiseKernel
from ._kernels.raw import RawKernel as RawKernel
from ._kernels.raw import RawModule as RawModule
from ._kernels.reduction import ReductionKernel as ReductionKernel
from ._ufuncs.table import *
from ._ufuncs.ufunc import ufunc as ufunc
from .cuda import is_available as is_available
from .cuda.memory import get_default_memory_pool as get_default_memory_pool
from .cuda.pinned_memory import get_default_pinned_memory_pool as get_default_pinned_memory_pool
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
from .exceptions import AxisError as AxisError
from .exceptions import ComplexWarning as ComplexWarning
from .exceptions import RankWarning as RankWarning
from .exceptions import VisibleDeprecationWarning as VisibleDeprecationWarning

ndarray = Array
