"""Time sorts, cumulative sums and selection by a mask on a GPU, beside CuPy."""

import statistics
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import cupy
import numpy as np

import cutwater as cw

Work = Callable[..., Any]
Case = tuple[str, Work, tuple[np.ndarray[Any, Any], ...]]

DTYPES = ("float32", "int32", "float64", "int64")
POWERS = (20, 23, 26)
RUNS = 9

generator = np.random.default_rng(0)


def values(dtype: str) -> np.ndarray[Any, Any]:
    """Integers span their type, so that no pass of a radix sort is left out."""
    size = 1 << max(POWERS)
    if dtype.startswith("float"):
        return generator.standard_normal(size).astype(dtype)
    return np.frombuffer(generator.bytes(size * np.dtype(dtype).itemsize), dtype)


def cases(dtype: str) -> Iterator[Case]:
    every = values(dtype)
    for power in POWERS:
        x = every[: 1 << power]
        yield f"sort 2^{power}", lambda xp, x: xp.sort(x), (x,)
        yield f"argsort 2^{power}", lambda xp, x: xp.argsort(x), (x,)
        yield f"cumsum 2^{power}", lambda xp, x: xp.cumsum(x), (x,)
        yield f"x[mask] 2^{power}", lambda _, x, mask: x[mask], (x, x > 0)
    rows = every[:16_000_000].reshape(-1, 1000)
    yield "sort rows of 1000", lambda xp, x: xp.sort(x), (rows,)
    yield "argsort rows of 1000", lambda xp, x: xp.argsort(x), (rows,)
    for width in (4, 8192):
        matrix = every.reshape(-1, width)
        yield f"cumsum down {matrix.shape}", lambda xp, x: xp.cumsum(x, axis=0), (matrix,)
        yield f"cumsum along {matrix.shape}", lambda xp, x: xp.cumsum(x, axis=1), (matrix,)


def measure(xp: ModuleType, wait: Callable[[], None], work: Work, inputs: tuple[Any, ...]) -> float:
    """The median time by the clock, from the call until the device is idle."""
    arrays = [xp.asarray(each) for each in inputs]
    seconds = []
    for _ in range(RUNS + 1):
        wait()
        start = time.perf_counter()
        result = work(xp, *arrays)
        wait()
        seconds.append(time.perf_counter() - start)
        del result
    return statistics.median(seconds[1:])


def main() -> None:
    print(f"{'':38}{'cutwater':>10}{'CuPy':>10}  (ms)")
    with cw.Device("cuda"):
        for dtype in DTYPES:
            for name, work, inputs in cases(dtype):
                ours = measure(cw, cw.synchronize, work, inputs)
                theirs = measure(cupy, cupy.cuda.Device().synchronize, work, inputs)
                print(
                    f"{dtype:8}{name:30}{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{theirs / ours:7.2f}x",
                    flush=True,
                )


if __name__ == "__main__":
    main()
