"""Time the same work in cutwater and in CuPy, and print a row of a table."""

import statistics
import time
from collections.abc import Callable
from types import ModuleType

import cupy

import cutwater as cw

Work = Callable[[], object]

NAME_WIDTH = 48


def median_seconds(work: Work, wait: Callable[[], None], runs: int) -> float:
    """By the clock, from the call until the device is idle. One more run comes first, and warms up."""
    seconds = []
    for _ in range(runs + 1):
        wait()
        start = time.perf_counter()
        result = work()  # A deferred result is computed only if it is still held at the wait.
        wait()
        seconds.append(time.perf_counter() - start)
        del result
    return statistics.median(seconds[1:])


def print_heading() -> None:
    print(f"{'':{NAME_WIDTH}}{'cutwater':>10}{'CuPy':>10}  (ms)")


def compare(name: str, prepare: Callable[[ModuleType], Work], runs: int) -> None:
    """`prepare` makes the inputs with the library that it is given, and returns the work to time."""
    ours = median_seconds(prepare(cw), cw.synchronize, runs)
    theirs = median_seconds(prepare(cupy), cupy.cuda.Device().synchronize, runs)
    print(f"{name:{NAME_WIDTH}}{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{theirs / ours:7.2f}x", flush=True)
