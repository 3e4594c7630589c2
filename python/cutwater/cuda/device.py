"""The current device. A device's number is its place in `devices()`."""

from .._core import Device

__all__ = ["Device", "get_compute_capability", "get_device_id"]


def get_device_id() -> int:
    """The current device's number."""
    return Device.current().id


def get_compute_capability() -> str:
    """That of the current device, such as '90'."""
    return Device.current().compute_capability
