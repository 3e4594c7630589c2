"""CuPy's spellings of devices, streams, events and memory. They work on the CPU device too."""

import sys

from .. import _core
from .._base.modules import lacking
from .._core import Device
from . import compiler, cufft, device, driver, memory, nvtx, pinned_memory, profiler, runtime, stream
from .device import get_device_id
from .memory import (
    BaseMemory,
    ManagedMemory,
    Memory,
    MemoryAsyncPool,
    MemoryPointer,
    MemoryPool,
    UnownedMemory,
    alloc,
    get_allocator,
    malloc_async,
    malloc_managed,
    set_allocator,
    using_allocator,
)
from .pinned_memory import PinnedMemoryPool, alloc_pinned_memory, set_pinned_memory_allocator
from .stream import Event, ExternalStream, Graph, Stream, get_current_stream, get_elapsed_time

# fmt: off
__all__ = [
    "BaseMemory", "Device", "Event", "ExternalStream", "Graph", "ManagedMemory", "Memory", "MemoryAsyncPool",
    "MemoryPointer", "MemoryPool", "PinnedMemoryPool", "Stream", "UnownedMemory", "alloc", "alloc_pinned_memory",
    "compiler", "cufft", "device", "driver", "get_allocator", "get_current_stream", "get_device_id", "get_elapsed_time",
    "is_available", "malloc_async", "malloc_managed", "memory", "nvtx", "pinned_memory", "profiler", "runtime",
    "set_allocator", "set_pinned_memory_allocator", "stream", "using_allocator",
]
# fmt: on
__getattr__ = lacking(__name__)


def is_available() -> bool:
    """Whether there is a GPU. Where `import cupy` gives cutwater, the CPU device counts as one."""
    return _core.devices()[0].kind == "cuda" or sys.modules.get("cupy") is sys.modules["cutwater"]
