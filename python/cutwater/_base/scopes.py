"""The names in a user's function, for the parts that read its source instead of calling it."""

import builtins
from collections.abc import Mapping
from types import FunctionType

from .types import Varied


def look_up(name: str, function: FunctionType, *inner: Mapping[str, Varied]) -> Varied:
    """Searches the inner scopes in order, and then the function's module and the built-in names."""
    for scope in (*inner, function.__globals__, vars(builtins)):
        if name in scope:
            return scope[name]
    raise NameError(f"name {name!r} is not defined")
