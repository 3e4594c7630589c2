"""CuPy's spellings of devices, streams, events and memory. They work on the CPU device too."""

# The next imports fill the package's namespace, which takes `is_available` from here.
from .device import get_device_id, is_available

# isort: split
from .._base.modules import lacking
from .._core import Device
from . import compiler, cufft, device, driver, memory, nvtx, pinned_memory, profiler, runtime, stream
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
from .pinned_memory import (
    PinnedMemoryPointer,
    PinnedMemoryPool,
    alloc_pinned_memory,
    set_pinned_memory_allocator,
)
from .stream import Event, ExternalStream, Graph, Stream, get_current_stream, get_elapsed_time

# fmt: off
__all__ = [
    "BaseMemory", "Device", "Event", "ExternalStream", "Graph", "ManagedMemory", "Memory", "MemoryAsyncPool",
    "MemoryPointer", "MemoryPool", "PinnedMemoryPointer", "PinnedMemoryPool", "Stream", "UnownedMemory",
    "alloc", "alloc_pinned_memory", "compiler", "cufft", "device", "driver", "get_allocator",
    "get_current_stream", "get_device_id", "get_elapsed_time", "is_available", "malloc_async",
    "malloc_managed", "memory", "nvtx", "pinned_memory", "profiler", "runtime", "set_allocator",
    "set_pinned_memory_allocator", "stream", "using_allocator",
]
# fmt: on
__getattr__ = lacking(__name__)
