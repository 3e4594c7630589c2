"""Results that take the class of an operand, as those of a subclass of NumPy's array do."""

from collections.abc import Iterable

from .. import _core
from .._core import Array

# How many subclasses there have been. While there is none, no call looks for one.
count = 0


def as_class(array: Array, subclass: type[Array], source: Array | None) -> Array:
    """A view of that class, which its `__array_finalize__` has seen."""
    if subclass is Array:
        return array
    instance = _core.as_instance(array, subclass)
    if (finalize := getattr(instance, "__array_finalize__", None)) is not None:
        finalize(source)
    return instance


def first_instance(values: Iterable[object]) -> Array | None:
    """The first that is of a subclass."""
    return next((each for each in values if isinstance(each, Array) and type(each) is not Array), None)
