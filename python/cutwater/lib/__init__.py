"""Where NumPy and CuPy keep `stride_tricks`."""

from . import stride_tricks as stride_tricks
