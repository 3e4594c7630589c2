"""What `cupy.typing` names, for annotations."""

from types import GenericAlias
from typing import TypeVar

from .._base.types import ArrayLike, DTypeLike
from .._core import Array

__all__ = ["ArrayLike", "DTypeLike", "NDArray"]

_Element = TypeVar("_Element")

NDArray = GenericAlias(Array, (_Element,))
