"""The objects behind `flags` and `flat`."""

from __future__ import annotations

import numpy as np

from .. import errors
from .._base.arguments import array_of, counting, flat_key
from .._base.orders import is_column_major
from .._base.types import ArrayLike, DTypeLike, HostArray, Varied, kind
from .._core import Array
from .._functions.indexing import flatnonzero, put

_FLAGS = {"C": "C_CONTIGUOUS", "F": "F_CONTIGUOUS", "O": "OWNDATA", "W": "WRITEABLE", "A": "ALIGNED"}


class Flags:
    """How the elements lie, whether they are the array's own, and whether they can be written."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    c_contiguous = contiguous = property(lambda self: self._array.is_contiguous)
    f_contiguous = fortran = property(lambda self: is_column_major(self._array))
    fnc = property(lambda self: self.f_contiguous and not self.c_contiguous)
    forc = property(lambda self: self.f_contiguous or self.c_contiguous)
    owndata = property(lambda self: self._array.base is None)
    writeable = property(lambda self: not self._array._is_read_only())
    aligned = property(lambda self: True)

    def __getitem__(self, name: str) -> bool:
        attribute = getattr(Flags, _FLAGS.get(name, name).lower(), None)
        if not name.isupper() or not isinstance(attribute, property):
            raise KeyError(f"There is no flag {name!r}. Choose from: {', '.join(_FLAGS.values())}.")
        return bool(attribute.__get__(self))

    def __repr__(self) -> str:
        return "\n".join(f"  {name} : {self[name]}" for name in _FLAGS.values())


class flatiter:
    """An array's elements in row-major order, to iterate over, index and assign."""

    def __init__(self, base: Array) -> None:
        self.base, self.index = base, 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> flatiter:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def _coordinates(self, position: int) -> tuple[int, ...]:
        if not -len(self) <= position < len(self):
            raise errors.IndexError(f"The index {position} is out of range for {len(self)} elements.")
        return tuple(map(int, np.unravel_index(position % len(self), self.base.shape)))

    def _positions(self, key: Varied) -> Array:
        if key is None or isinstance(key, tuple):
            raise errors.IndexError("`flat` has one axis. Index it with an integer, a slice or an array.")
        if key is ... or isinstance(key, slice):
            return counting(len(self), self.base)[key]
        positions = array_of(key, self.base)
        return flatnonzero(positions) if kind(positions) == "b" else positions

    def __getitem__(self, key: Varied) -> Array:
        if isinstance(key, int | np.integer):
            return self.base[self._coordinates(int(key))]
        view, index = flat_key(self.base, self._positions(key))
        return view[index]

    def __setitem__(self, key: Varied, values: ArrayLike) -> None:
        if isinstance(key, int | np.integer):
            self.base[self._coordinates(int(key))] = values
        else:
            put(self.base, self._positions(key), values)

    def copy(self) -> Array:
        """The elements as a new vector."""
        return self.base.flatten()

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
        return self.copy().__array__(dtype, copy)
