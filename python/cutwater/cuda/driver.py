"""CuPy's name for the error of a module that does not load."""

from ..errors import LoadError

CUDADriverError = LoadError
