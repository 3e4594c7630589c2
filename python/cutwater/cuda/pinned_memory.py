"""CuPy's pinned memory, which copies to and from a GPU at full speed."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .. import _core

__all__ = [
    "PinnedMemoryPointer",
    "PinnedMemoryPool",
    "alloc_pinned_memory",
    "get_default_pinned_memory_pool",
    "set_pinned_memory_allocator",
]


class PinnedMemoryPointer(np.ndarray):
    """Pinned bytes, for `numpy.frombuffer`."""

    @property
    def ptr(self) -> int:
        """Their address."""
        return self.ctypes.data


def alloc_pinned_memory(size: int) -> PinnedMemoryPointer:
    """Unset pinned bytes."""
    return _core.empty_pinned(size, np.uint8).host_view().view(PinnedMemoryPointer)


class PinnedMemoryPool:
    """A face of the pinned memory that the library keeps by itself."""

    def __init__(self, allocator: object = None) -> None:
        pass

    def malloc(self, size: int) -> PinnedMemoryPointer:
        """Unset pinned bytes."""
        return alloc_pinned_memory(size)

    def n_free_blocks(self) -> int:
        """0, since this object holds none."""
        return 0

    def free_all_blocks(self) -> None:
        """Gives the current device's cached memory back."""
        _core.memory_pool().trim()


_default_pool = PinnedMemoryPool()


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """The pool of pinned memory, with CuPy's methods."""
    return _default_pool


def set_pinned_memory_allocator(allocator: Callable[[int], object] | None = None) -> None:
    """Does nothing, since uploads have pinned memory of their own."""
