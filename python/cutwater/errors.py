"""The errors that cutwater raises, and its warning.

Each error derives from `Error` and from the class, built in or NumPy's, that Python code would catch.
Those that share a built-in's name are only here, so that `from cutwater import *` hides none.
"""

import builtins as _builtins

import numpy as _np


class Error(Exception):
    """The base of every error that cutwater raises."""


class ArgumentError(Error, _builtins.TypeError, _builtins.ValueError):
    """A launch was refused before it ran."""


class ValueError(Error, _builtins.ValueError):
    """A shape, size, axis, name or setting that does not suit the call."""


class LinAlgError(ValueError, _np.linalg.LinAlgError):
    """A matrix is singular or not positive definite, or an iteration did not converge."""


class BufferError(ValueError, _builtins.BufferError):
    """An array cannot be exchanged with another library as asked."""


class TypeError(Error, _builtins.TypeError):
    """An object or an element type that the operation does not take."""


class IndexError(Error, _builtins.IndexError):
    """An index or a range outside its array."""


class AxisError(IndexError, _np.exceptions.AxisError):
    """An axis that the array lacks."""


class OverflowError(Error, _builtins.OverflowError):
    """A number that does not fit the element type that it must take."""


class ClosedError(Error, _builtins.ValueError):
    """An object was used after `close()`."""


class CompileError(Error, RuntimeError):
    """Source did not compile, or no compiler was found. The message holds the compiler's log."""


class LoadError(Error, RuntimeError):
    """A file, image or library could not be read or loaded, or lacks the kernel or symbol asked for."""


class CaptureError(Error, RuntimeError):
    """Something that a graph cannot hold was asked for in a capture. The capture and its stream go on."""


# MemoryError comes first, or its `__new__` refuses the class, and a Dask worker's error cannot be unpickled.
class OutOfMemoryError(MemoryError, Error):
    """A device, or the host, has too little memory left."""


class DeviceError(Error, RuntimeError):
    """A device does not exist or cannot be used, or its driver reported a failure."""


class KernelFault(Error, RuntimeError):
    """A kernel did something illegal. The first wait that follows the launch raises it.

    The CPU device fills in every field. A GPU gives only `kind`, such as "out_of_bounds".
    """

    kind: str
    kernel: str
    file: str
    line: int
    block: tuple[int, int, int]
    thread: tuple[int, int, int]


class HostFallbackWarning(UserWarning):
    """One of NumPy's functions ran on a download of an array. It is given once for each function."""
