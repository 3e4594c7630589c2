"""CuPy's device memory. Every pool here is a face of the device's own, which `cutwater.memory_pool` gives."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from .. import _core, errors
from .._array.pointers import BaseMemory, MemoryPointer
from ..errors import OutOfMemoryError

# fmt: off
__all__ = [
    "BaseMemory", "ManagedMemory", "Memory", "MemoryAsyncPool", "MemoryPointer", "MemoryPool",
    "OutOfMemoryError", "UnownedMemory", "alloc", "get_allocator", "get_default_memory_pool", "malloc_async",
    "malloc_managed", "set_allocator", "using_allocator",
]
# fmt: on

_Allocator = Callable[[int], MemoryPointer]


class Memory(BaseMemory):
    """Unset bytes on the current device."""

    def __init__(self, size: int) -> None:
        super().__init__(_core.empty(size, np.uint8, None, None))


class ManagedMemory(BaseMemory):
    """Unset bytes that move to whichever of the host and the device touches them."""

    def __init__(self, size: int) -> None:
        super().__init__(_core.empty_managed(size, np.uint8))


class UnownedMemory(BaseMemory):
    """Device memory that belongs to `owner`, which it keeps alive. Arrays over it must fit in `size`."""

    def __init__(self, ptr: int, size: int, owner: object, device_id: int = -1) -> None:
        super().__init__(
            _core.borrow(ptr, size, np.uint8, owner=owner, device=device_id if device_id >= 0 else None)
        )


def malloc_async(size: int) -> MemoryPointer:
    """Unset bytes from the current device's pool."""
    return MemoryPointer(Memory(size), 0)


def malloc_managed(size: int) -> MemoryPointer:
    """Unset bytes of managed memory."""
    return MemoryPointer(ManagedMemory(size), 0)


class MemoryPool:
    """The pool of whichever device is current."""

    def __init__(self, allocator: _Allocator | None = None) -> None:
        self._allocator = allocator or malloc_async

    def malloc(self, size: int) -> MemoryPointer:
        """Unset bytes."""
        return self._allocator(size)

    def used_bytes(self) -> int:
        """What live arrays asked for."""
        return _core.memory_pool().in_use

    def total_bytes(self) -> int:
        """What the pool holds, in use or not."""
        return _core.memory_pool().reserved

    def free_bytes(self) -> int:
        """What the pool holds beyond what is in use."""
        return self.total_bytes() - self.used_bytes()

    def n_free_blocks(self) -> int:
        """1 if the pool holds memory that is not in use, and else 0."""
        return int(self.free_bytes() > 0)

    def free_all_blocks(self, stream: object = None) -> None:
        """Gives cached memory back to the device."""
        _core.memory_pool().trim()

    def get_limit(self) -> int:
        """The most that the pool may hold, or 0 for no limit."""
        return _core.memory_pool().limit or 0

    def set_limit(self, size: float | None = None, fraction: float | None = None) -> None:
        """Limits the pool to `size` bytes, or to a fraction of the device's. Zero lifts the limit."""
        if fraction is not None:
            if size is not None or not 0 <= fraction <= 1:
                raise errors.ValueError("set_limit: give `size`, or else a `fraction` from 0 to 1.")
            size = fraction * _core.Device.current().total_memory
        _core.memory_pool().limit = int(size or 0) or None


class MemoryAsyncPool(MemoryPool):
    """The same, since the pool is ordered by streams already."""

    def __init__(self, pool_handles: object = "current") -> None:
        super().__init__()


_default_pool = MemoryPool()
_allocator: _Allocator = _default_pool.malloc


def get_default_memory_pool() -> MemoryPool:
    """The current device's pool, with CuPy's methods."""
    return _default_pool


def get_allocator() -> _Allocator:
    """What `alloc` calls."""
    return _allocator


def set_allocator(allocator: _Allocator | None = None) -> None:
    """Sets what `alloc` calls. Arrays go on using the device's pool, which has its own `set_allocator`."""
    global _allocator
    _allocator = allocator or malloc_async


@contextlib.contextmanager
def using_allocator(allocator: _Allocator | None = None) -> Iterator[None]:
    """`set_allocator` for a `with` block."""
    earlier = get_allocator()
    set_allocator(allocator)
    try:
        yield
    finally:
        set_allocator(earlier)


def alloc(size: int) -> MemoryPointer:
    """Unset bytes, for `ndarray(shape, dtype, pointer)` or a kernel."""
    return _allocator(size)
