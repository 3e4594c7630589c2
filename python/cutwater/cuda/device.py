"""The current device. A device's number is its place in `devices()`."""

import sys

from .._core import Device, devices

__all__ = ["Device", "get_compute_capability", "get_device_id"]


def is_available() -> bool:
    """Whether there is a GPU. Where `import cupy` gives cutwater, the CPU device counts as one."""
    return devices()[0].kind == "cuda" or sys.modules.get("cupy") is sys.modules["cutwater"]


def get_device_id() -> int:
    """The current device's number."""
    return Device.current().id


def get_compute_capability() -> str:
    """That of the current device, such as '90'."""
    return Device.current().compute_capability
