"""CuPy's calls around the part of a program to profile. Here they mark a range named 'profile'."""

from . import nvtx

__all__ = ["start", "stop"]


def start() -> None:
    """Opens the range."""
    nvtx.RangePush("profile")


def stop() -> None:
    """Closes it."""
    nvtx.RangePop()
