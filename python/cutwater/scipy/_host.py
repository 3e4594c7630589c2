"""SciPy's own functions, for the few numbers that describe a filter or a window."""

import importlib
from collections.abc import Callable

import numpy as np

from .. import _namespace as xp
from .._base.types import Varied
from .._core import Array


def from_scipy(module: str, name: str) -> Varied:
    try:
        return getattr(importlib.import_module(f"scipy.{module}"), name)
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            f"`{name}` is computed by SciPy. Install it with `pip install scipy`."
        ) from None


def _converted(value: Varied, given: type, convert: Callable[[Varied], object]) -> Varied:
    if type(value) in (tuple, list):
        return type(value)(_converted(each, given, convert) for each in value)
    return convert(value) if isinstance(value, given) else value


def on_the_host(module: str, name: str) -> Callable[..., Varied]:
    """SciPy's function, with its arguments downloaded and its results uploaded."""

    def call(*args: Varied, **kwargs: Varied) -> Varied:
        named = {key: _converted(value, Array, xp.asnumpy) for key, value in kwargs.items()}
        results = from_scipy(module, name)(*_converted(args, Array, xp.asnumpy), **named)
        return _converted(results, np.ndarray, xp.asarray)

    call.__name__ = call.__qualname__ = name
    call.__module__ = f"cutwater.scipy.{module}"
    call.__doc__ = "SciPy's own, with its results on the device."
    return call
