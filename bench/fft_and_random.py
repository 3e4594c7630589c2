"""Time Fourier transforms and random numbers on a GPU, beside CuPy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cutwater as cw

from harness.beside_cupy import Work, compare, print_heading

RUNS = 7
DRAWS = 1 << 26

TRANSFORMS: list[tuple[str, tuple[int, ...], str, dict[str, int]]] = [
    ("fft", (1 << 25,), "complex64", {}),
    ("fft", (1 << 15, 1024), "complex64", {}),
    ("fft", (4096, 4096), "complex64", {"axis": 0}),
    ("fft", (64, 1024, 256), "complex64", {"axis": 1}),
    ("ifft", (1 << 15, 1024), "complex64", {}),
    ("fft2", (4096, 4096), "complex128", {}),
    ("rfft2", (8192, 4096), "float32", {}),
    ("irfft2", (8192, 2049), "complex64", {}),
    ("fftn", (256, 256, 256), "complex64", {}),
]

# Each takes the module and a generator. CuPy's older functions are often its faster ones.
SAMPLES: dict[str, Callable[[Any, Any], Any]] = {
    "random float32": lambda xp, rng: rng.random(DRAWS, xp.float32),
    "random float64": lambda _, rng: rng.random(DRAWS),
    "rand float32": lambda xp, _: xp.random.rand(DRAWS, dtype=xp.float32),
    "rand float64": lambda xp, _: xp.random.rand(DRAWS),
    "standard_normal float32": lambda xp, rng: rng.standard_normal(DRAWS, xp.float32),
    "randn float32": lambda xp, _: xp.random.randn(DRAWS, dtype=xp.float32),
    "randn float64": lambda xp, _: xp.random.randn(DRAWS),
    "integers": lambda _, rng: rng.integers(0, 1000, DRAWS),
    "gamma": lambda _, rng: rng.gamma(2.5, size=DRAWS),
    "poisson": lambda _, rng: rng.poisson(40.0, DRAWS),
    "permutation": lambda xp, _: xp.random.permutation(DRAWS),
    "estimate of pi": lambda _, rng: (rng.random(DRAWS) ** 2 + rng.random(DRAWS) ** 2 < 1).sum(),
}


def transform(name: str, shape: tuple[int, ...], dtype: str, keywords: dict[str, int], xp: Any) -> Work:
    return partial(getattr(xp.fft, name), xp.ones(shape, dtype), **keywords)


def sample(work: Callable[[Any, Any], Any], xp: Any) -> Work:
    return partial(work, xp, xp.random.default_rng(0))


def main() -> None:
    print_heading()
    with cw.Device("cuda"):
        for case in TRANSFORMS:
            compare(" ".join(str(part) for part in case if part), partial(transform, *case), RUNS)
        for name, work in SAMPLES.items():
            compare(name, partial(sample, work), RUNS)


if __name__ == "__main__":
    main()
