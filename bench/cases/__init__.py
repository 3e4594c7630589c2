"""The work that `arrays.py` and `steps.py` time. Every library runs the same text."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def load(name: str) -> ModuleType:
    """A module of this folder, or else one on Python's path."""
    own = f"{__name__}.{name}"
    return import_module(own if name.isidentifier() and find_spec(own) else name)
