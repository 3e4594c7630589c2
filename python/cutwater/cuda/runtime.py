"""The usual calls of `cupy.cuda.runtime`. A device's number is its place in `devices()`."""

from .. import _core


def deviceSynchronize() -> None:
    """Waits for every stream of the current device."""
    _core.synchronize()


def getDeviceCount() -> int:
    """How many GPUs there are or, with none, how many CPU devices."""
    kinds = [device.kind for device in _core.devices()]
    return kinds.count(kinds[0])


def getDevice() -> int:
    """The current device's number."""
    return _core.devices().index(_core.Device.current())


def setDevice(device: int) -> None:
    """Makes a device the default, for all threads."""
    _core.configure(device=device)


def getDeviceProperties(device: int) -> dict[str, bytes | int]:
    """The device's name, size and compute capability, under CUDA's keys."""
    found = _core.Device(device)
    return {
        "name": found.model.encode(),
        "totalGlobalMem": found.total_memory,
        "multiProcessorCount": found.multiprocessors,
        "major": found.architecture // 10,
        "minor": found.architecture % 10,
    }


def memGetInfo() -> tuple[int, int]:
    """The bytes that are free on the current device, and its total."""
    return _core.memory_pool().free, _core.Device.current().total_memory
