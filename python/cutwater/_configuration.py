"""`show_config`."""

import platform

import numpy as np

from . import _core


def show_config() -> None:
    """Prints the versions in use, and the devices."""
    python = f"Python {platform.python_version()} on {platform.platform()}"
    print(f"cutwater {_core.__version__}, NumPy {np.__version__}, {python}")
    for device in _core.devices():
        size = f"{device.total_memory / 2**30:.1f} GiB"
        print(f"{device.name}: {device.model}, compute capability {device.architecture / 10}, {size}")
