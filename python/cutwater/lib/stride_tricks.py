"""`sliding_window_view`, under the name that NumPy and CuPy give it."""

from .._core import sliding_window_view as sliding_window_view
