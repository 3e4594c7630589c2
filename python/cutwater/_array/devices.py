"""What CuPy's devices and streams have beyond ours. Importing this gives it to the extension's classes."""

from .. import _core
from .._core import Device, Stream


def attributes_of(device: Device) -> dict[str, int]:
    """Its limits, under CuPy's names for CUDA's device attributes."""
    limits = device._limits
    return {
        "ComputeCapabilityMajor": device.architecture // 10,
        "ComputeCapabilityMinor": device.architecture % 10,
        "ConcurrentManagedAccess": int(limits["concurrent_managed_access"]),
        **{f"MaxBlockDim{axis}": size for axis, size in zip("XYZ", limits["block"], strict=True)},
        **{f"MaxGridDim{axis}": size for axis, size in zip("XYZ", limits["grid"], strict=True)},
        "MaxSharedMemoryPerBlockOptin": limits["shared_per_block"],
        "MaxThreadsPerBlock": limits["threads_per_block"],
        "MaxThreadsPerMultiProcessor": limits["threads_per_multiprocessor"],
        "MultiProcessorCount": device.multiprocessors,
        # These are the same for every GPU that we run on.
        "MaxRegistersPerMultiprocessor": 1 << 16,
        "MaxSharedMemoryPerBlock": 48 << 10,
        "TotalConstantMemory": 64 << 10,
        "UnifiedAddressing": 1,
        "WarpSize": 32,
    }


for _owner, _name, _member in (
    (Device, "id", property(lambda self: _core.devices().index(self), doc="Its position in `devices()`.")),
    (Device, "compute_capability", property(lambda self: str(self.architecture), doc="Such as '90'.")),
    (Device, "attributes", property(attributes_of)),
    (
        Device,
        "mem_info",
        property(
            lambda self: (_core.memory_pool(self).free, self.total_memory), doc="The free and total bytes."
        ),
    ),
    (Device, "__int__", lambda self: self.id),
    (Stream, "ptr", property(lambda self: self.native_handle, doc="CuPy's name for `native_handle`.")),
):
    setattr(_owner, _name, _member)
