"""CuPy's ways to time a function, and to name parts of a program for a profiler."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.types import HostArray

__all__ = ["Times", "benchmark", "profile", "time_range"]


class Times(NamedTuple):
    """The seconds of each run: on the host, and in a row for each device."""

    name: str
    cpu_times: HostArray
    gpu_times: HostArray

    def to_str(self, show_gpu: bool = False) -> str:
        """The means and their spread, in microseconds."""
        rows = [
            ("CPU", self.cpu_times),
            *((f"GPU-{number}", row) for number, row in enumerate(self.gpu_times) if show_gpu),
        ]
        parts = (f"{where}: {row.mean() * 1e6:9.3f} us +/- {row.std() * 1e6:6.3f}" for where, row in rows)
        return f"{self.name:<20}:    {'    '.join(parts)}"

    def __str__(self) -> str:
        return self.to_str(show_gpu=True)


def benchmark(
    func: Callable[..., object],
    args: Sequence[object] = (),
    kwargs: Mapping[str, object] | None = None,
    n_repeat: int = 10000,
    *,
    name: str | None = None,
    n_warmup: int = 10,
    max_duration: float = math.inf,
    devices: Sequence[int] | None = None,
) -> Times:
    """Times runs of a function. What it returns is kept until the run ends, and so is computed."""
    streams = [_core.Stream.current(each) for each in devices or [_core.Device.current().id]]
    rows, spent = [], 0.0
    for run in range(-n_warmup, n_repeat):
        starts, ends = ([_core.Event() for _ in streams] for _ in range(2))
        for event, stream in zip(starts, streams, strict=True):
            stream.synchronize()
            event.record(stream)
        began = time.perf_counter()
        result = func(*args, **(kwargs or {}))
        for event, stream in zip(ends, streams, strict=True):
            event.record(stream)
        row = [time.perf_counter() - began, *map(_core.Event.seconds_since, ends, starts)]
        del result
        if run >= 0:
            rows.append(row)
            if (spent := spent + max(row)) > max_duration:
                break
    columns = np.array(rows).reshape(-1, 1 + len(streams)).T
    return Times(name or getattr(func, "__name__", "function"), columns[0], columns[1:])


@contextlib.contextmanager
def time_range(
    message: str = "range", color_id: int | None = None, argb_color: int | None = None, sync: bool = False
) -> Iterator[None]:
    """A named range, as a `with` block or a decorator. With `sync`, it waits for the device at both ends."""
    if sync:
        _core.synchronize()
    with _core.Range(message):
        yield
        if sync:
            _core.synchronize()


def profile() -> contextlib.AbstractContextManager[None]:
    """A `with` block that is a range named 'profile'."""
    return time_range("profile")
