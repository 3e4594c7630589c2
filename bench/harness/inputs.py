"""Random inputs that keep every workload finite."""

import math
from typing import Any

import numpy as np


def make_input(rng: np.random.Generator, shape: tuple[int, ...], dtype: str, shrink: int) -> Any:
    if math.prod(shape) > 1_000_000:
        shape = (max(2, shape[0] // shrink), *shape[1:])
    if dtype == "uint8":
        return rng.integers(0, 256, shape, dtype=np.uint8)
    values = rng.random(shape, dtype=np.float64 if dtype == "float64" else np.float32)
    values += np.linspace(0.5, 0.75, shape[-1], dtype=np.float32)  # so that no two columns share a mean
    return values.astype(dtype, copy=False)
