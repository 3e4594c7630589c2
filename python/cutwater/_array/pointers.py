"""Memory and addresses, as CuPy shows them."""

from __future__ import annotations

import ctypes
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from .. import _core, errors
from .._base.types import HostArray, StreamLike, Varied
from .._core import Array, Device


def on(stream: StreamLike | None) -> AbstractContextManager[object]:
    """A block in which the stream is current, if there is one."""
    return nullcontext() if stream is None else _core.stream_of(stream)


class BaseMemory:
    """All the memory that an array is a view of."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self._start, self.size = array._extent()

    @property
    def ptr(self) -> int:
        """Its address. Taking it shares the memory, as an export does."""
        return self._array._lend_address() - self._start if self._array.size else 0

    @property
    def device(self) -> Device:
        """The device that holds it."""
        return self._array.device

    @property
    def device_id(self) -> int:
        """That device's position in `devices()`."""
        return self.device.id

    def _bytes(self) -> Array:
        size = self._array.itemsize
        return _core.as_strided(self._array, self.size // size, 1, -self._start // size).view(np.uint8)

    def __int__(self) -> int:
        return self.ptr


def _host_bytes(host: Varied, size: int) -> HostArray:
    """Of an address, a ctypes pointer, or an object with the buffer protocol."""
    if isinstance(host, int | ctypes.c_void_p) or hasattr(host, "contents"):
        host = (ctypes.c_char * size).from_address(ctypes.cast(host, ctypes.c_void_p).value or 0)
    return np.frombuffer(host, np.uint8, size)


class MemoryPointer:
    """A place in some memory. `ndarray(shape, dtype, pointer)` gives an array there."""

    def __init__(self, mem: BaseMemory, offset: int) -> None:
        self.mem, self._offset = mem, offset

    @property
    def ptr(self) -> int:
        """The address."""
        start = self.mem.ptr
        return start and start + self._offset

    @property
    def device(self) -> Device:
        """The device that holds the memory."""
        return self.mem.device

    @property
    def device_id(self) -> int:
        """That device's position in `devices()`."""
        return self.mem.device_id

    def _bytes(self, size: int | None = None) -> Array:
        """From here on: `size` of them, or all."""
        size = self.mem.size - self._offset if size is None else size
        if not 0 <= self._offset <= self._offset + size <= self.mem.size:
            raise errors.ValueError(
                f"{size} bytes from offset {self._offset} reach outside memory of {self.mem.size} bytes."
            )
        return self.mem._bytes()[self._offset : self._offset + size]

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: int) -> MemoryPointer:
        return MemoryPointer(self.mem, self._offset + offset)

    __radd__ = __add__

    def __sub__(self, offset: int) -> MemoryPointer:
        return self + -offset

    def __repr__(self) -> str:
        return f"<MemoryPointer at {self._offset} of {self.mem.size} bytes on {self.device}>"

    def copy_from(self, mem: Varied, size: int, stream: StreamLike | None = None) -> None:
        """Copies bytes here: from another MemoryPointer, or from an address or a buffer on the host."""
        with on(stream):
            source = (
                mem._bytes(size).to_device(self.device)
                if isinstance(mem, MemoryPointer)
                else _host_bytes(mem, size)
            )
            self._bytes(size)[...] = source

    copy_from_async = copy_from_device = copy_from_device_async = copy_from_host = copy_from_host_async = (
        copy_from
    )

    def copy_to_host(self, mem: Varied, size: int, stream: StreamLike | None = None) -> None:
        """Waits, and copies bytes from here to an address or a buffer on the host."""
        self._bytes(size).get(stream, out=_host_bytes(mem, size))

    copy_to_host_async = copy_to_host

    def memset(self, value: int, size: int, stream: StreamLike | None = None) -> None:
        """Sets bytes from here on."""
        with on(stream):
            self._bytes(size)[...] = value & 0xFF

    memset_async = memset


def data_of(array: Array) -> MemoryPointer:
    """The place of the first element. Its `ptr` is the address."""
    memory = BaseMemory(array)
    return MemoryPointer(memory, memory._start)
