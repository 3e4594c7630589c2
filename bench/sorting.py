"""Time sorts, cumulative sums and selection by a mask on a GPU, beside CuPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import cutwater as cw

from harness.beside_cupy import Work, compare, print_heading

Function = Callable[..., Any]  # Of the library, and then the arrays.
Inputs = tuple[np.ndarray[Any, Any], ...]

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


def cases(dtype: str) -> Iterator[tuple[str, Function, Inputs]]:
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


def with_inputs(function: Function, inputs: Inputs, xp: Any) -> Work:
    return partial(function, xp, *map(xp.asarray, inputs))


def main() -> None:
    print_heading()
    with cw.Device("cuda"):
        for dtype in DTYPES:
            for name, function, inputs in cases(dtype):
                compare(f"{dtype:8}{name}", partial(with_inputs, function, inputs), RUNS)


if __name__ == "__main__":
    main()
