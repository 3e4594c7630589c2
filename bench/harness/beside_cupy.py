"""Time the same work in cutwater and in CuPy, and print a row of a table."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .libraries import LIBRARIES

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


def compare(name: str, prepare: Callable[[Any], Work], runs: int) -> None:
    """`prepare` makes the inputs with the library that it is given, and returns the work to time."""
    both = LIBRARIES["cutwater"](), LIBRARIES["cupy"]()
    ours, theirs = (median_seconds(prepare(each.xp), partial(each.wait, None), runs) for each in both)
    print(f"{name:{NAME_WIDTH}}{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{theirs / ours:7.2f}x", flush=True)
