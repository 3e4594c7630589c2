"""CuPy's plans for transforms. The library makes and caches its own, so these steer nothing."""

from __future__ import annotations

import threading

__all__ = ["Plan", "Plan1d", "PlanNd", "get_current_plan"]

_local = threading.local()


class Plan:
    """What `get_fft_plan` gives. A `with` block makes it current."""

    def __enter__(self) -> Plan:  # noqa: PYI034
        _local.plan = self
        return self

    def __exit__(self, *exception: object) -> None:
        _local.plan = None


Plan1d = PlanNd = Plan


def get_current_plan() -> Plan | None:
    """That of this thread's `with` block."""
    return getattr(_local, "plan", None)
