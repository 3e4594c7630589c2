"""The usual calls of `cupy.cuda.runtime`. A device's number is its place in `devices()`."""

import ctypes

import numpy as np

from .. import _core, errors
from .._base.modules import lacking
from .._base.types import Varied
from .._core import Device
from . import profiler
from .memory import Memory

# fmt: off
__all__ = [
    "CUDARuntimeError", "deviceCanAccessPeer", "deviceGetAttribute", "deviceSynchronize", "driverGetVersion",
    "free", "getDevice", "getDeviceCount", "getDeviceProperties", "is_hip", "malloc", "memGetInfo", "memcpy",
    "memcpyAsync", "memcpyDeviceToDevice", "memcpyDeviceToHost", "memcpyHostToDevice", "memcpyHostToHost",
    "memset", "memsetAsync", "profilerStart", "profilerStop", "runtimeGetVersion", "setDevice",
    "streamSynchronize",
]
# fmt: on

CUDARuntimeError = errors.DeviceError
is_hip = False
memcpyHostToHost, memcpyHostToDevice, memcpyDeviceToHost, memcpyDeviceToDevice = range(4)
profilerStart, profilerStop = profiler.start, profiler.stop

_CPU_DEVICES_VERSION = 13000  # The CUDA whose PTX it runs.
_allocations: dict[int, Memory] = {}

# CUDA's numbers for the keys of `Device.attributes`.
# fmt: off
_ATTRIBUTES = {
    1: "MaxThreadsPerBlock", 2: "MaxBlockDimX", 3: "MaxBlockDimY", 4: "MaxBlockDimZ", 5: "MaxGridDimX",
    6: "MaxGridDimY", 7: "MaxGridDimZ", 8: "MaxSharedMemoryPerBlock", 9: "TotalConstantMemory",
    10: "WarpSize", 16: "MultiProcessorCount", 39: "MaxThreadsPerMultiProcessor", 41: "UnifiedAddressing",
    75: "ComputeCapabilityMajor", 76: "ComputeCapabilityMinor", 82: "MaxRegistersPerMultiprocessor",
    89: "ConcurrentManagedAccess", 95: "CooperativeLaunch", 97: "MaxSharedMemoryPerBlockOptin",
}
# fmt: on


def __getattr__(name: str) -> int:
    numbers = {f"cudaDevAttr{key}": number for number, key in _ATTRIBUTES.items()}
    return numbers.get(name) or lacking(__name__)(name)


def deviceGetAttribute(attrib: int, device: int) -> int:
    """One of `Device.attributes`, by a number such as `cudaDevAttrWarpSize`."""
    if attrib not in _ATTRIBUTES:
        raise errors.ValueError(
            f"cutwater lacks device attribute {attrib}. See `Device.attributes` for its own."
        )
    return ({"CooperativeLaunch": 1} | Device(device).attributes)[_ATTRIBUTES[attrib]]


def deviceSynchronize() -> None:
    """Waits for every stream of the current device."""
    _core.synchronize()


def streamSynchronize(stream: int) -> None:
    """Waits for the stream with this handle, and for the current device's others."""
    _core.synchronize()


def getDeviceCount() -> int:
    """How many GPUs there are or, with none, how many CPU devices."""
    kinds = [device.kind for device in _core.devices()]
    return kinds.count(kinds[0])


def getDevice() -> int:
    """The current device's number."""
    return Device.current().id


def setDevice(device: int) -> None:
    """Makes a device current for this thread."""
    Device(device).use()


def deviceCanAccessPeer(device: int, peerDevice: int) -> int:
    """0, since a kernel takes only its own device's arrays. `to_device` moves them."""
    return 0


def driverGetVersion() -> int:
    """The CUDA version of the driver, such as 13000 for 13.0."""
    return int(Device.current()._limits["driver_version"]) or _CPU_DEVICES_VERSION


runtimeGetVersion = driverGetVersion


def getDeviceProperties(device: int) -> dict[str, Varied]:
    """The device's name, size, compute capability and limits, under CUDA's keys."""
    found = Device(device)
    attributes = found.attributes
    return {
        "name": found.model.encode(),
        "totalGlobalMem": found.total_memory,
        "major": attributes["ComputeCapabilityMajor"],
        "minor": attributes["ComputeCapabilityMinor"],
        "maxThreadsDim": found._limits["block"],
        "maxGridSize": found._limits["grid"],
        "regsPerMultiprocessor": attributes["MaxRegistersPerMultiprocessor"],
        "sharedMemPerBlock": attributes["MaxSharedMemoryPerBlock"],
        "sharedMemPerBlockOptin": attributes["MaxSharedMemoryPerBlockOptin"],
        "totalConstMem": attributes["TotalConstantMemory"],
    } | {
        name[0].lower() + name[1:]: attributes[name]
        for name in ("MultiProcessorCount", "MaxThreadsPerBlock", "MaxThreadsPerMultiProcessor", "WarpSize")
    }


def memGetInfo() -> tuple[int, int]:
    """The bytes that are free on the current device, and its total."""
    return Device.current().mem_info


def malloc(size: int) -> int:
    """The address of unset bytes on the current device, which last until `free`."""
    memory = Memory(size)
    if memory.ptr:
        _allocations[memory.ptr] = memory
    return memory.ptr


def free(ptr: int) -> None:
    """Releases what `malloc` gave, after all the current device's work."""
    if ptr and ptr not in _allocations:
        raise errors.ValueError(f"free: {ptr:#x} is not from `malloc`, or has been freed already.")
    _core.synchronize()
    _allocations.pop(ptr, None)


def _bytes_at(address: int, size: int, is_on_device: bool) -> Varied:
    if is_on_device:
        return _core.borrow(address, size, np.uint8)
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(address)), np.uint8)


def memcpy(dst: int, src: int, size: int, kind: int) -> None:
    """Copies bytes between addresses, after all the current device's work, and waits."""
    if kind not in range(4):
        raise errors.ValueError(
            "memcpy: `kind` must say where both addresses are, as memcpyHostToDevice does."
        )
    _core.synchronize()
    target = _bytes_at(dst, size, kind in (memcpyHostToDevice, memcpyDeviceToDevice))
    target[...] = _bytes_at(src, size, kind in (memcpyDeviceToHost, memcpyDeviceToDevice))
    _core.synchronize()


def memcpyAsync(dst: int, src: int, size: int, kind: int, stream: int) -> None:
    """As `memcpy`."""
    memcpy(dst, src, size, kind)


def memset(ptr: int, value: int, size: int) -> None:
    """Sets bytes at an address on the current device, after all its work, and waits."""
    _core.synchronize()
    _bytes_at(ptr, size, True)[...] = value & 0xFF
    _core.synchronize()


def memsetAsync(ptr: int, value: int, size: int, stream: int) -> None:
    """As `memset`."""
    memset(ptr, value, size)
