"""Named ranges, for Nsight and for `cutwater.profile`."""

import threading

from .._core import Range

__all__ = ["Mark", "RangePop", "RangePush"]

_local = threading.local()


def RangePush(message: str, id_color: int = -1) -> None:
    """Opens a range in this thread."""
    opened = Range(message)
    opened.__enter__()
    vars(_local).setdefault("ranges", []).append(opened)


def RangePop() -> None:
    """Closes this thread's innermost range, if it has one."""
    if ranges := vars(_local).get("ranges"):
        ranges.pop().__exit__()


def Mark(message: str, id_color: int = -1) -> None:
    """Records a range of no length."""
    with Range(message):
        pass
