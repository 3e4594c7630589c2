"""Seeded random programs, and the three promises that each is checked for.

1. Its results are NumPy's: exactly, where IEEE 754 defines them, and else within a proven bound.
2. Each array shows one value to all its readers.
3. A second run gives the same bits.

A program is lines of Python. `themes` chooses them, from `statements` and `loops`, and a `writer` collects
them. `checks` runs them on the current device and on the `model`, whose arithmetic is in `bounds`.
"""

from .checks import Mismatch, check_program, numbered
from .themes import write_program

__all__ = ["Mismatch", "check_program", "numbered", "write_program"]
