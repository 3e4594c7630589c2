"""What the package says to its callers, apart from errors in their arguments."""

import sys
import warnings
from collections.abc import Callable
from typing import NoReturn


def lacking(module: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for the module of this name."""

    def refuse(name: str) -> NoReturn:
        raise AttributeError(
            f"module {module!r} has no attribute {name!r}. If CuPy has it, then cutwater lacks it: the"
            " manual's page 'Coming from CuPy' lists what is missing. NumPy or SciPy can run it on `x.get()`."
        )

    return refuse


def warn(message: str, category: type[Warning]) -> None:
    """The warning names the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("cutwater."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
