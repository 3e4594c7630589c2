"""Time long stacks of tiny factorizations on a GPU, beside CuPy."""

import argparse
from functools import partial
from typing import Any

import numpy as np

import cutwater as cw

from harness.beside_cupy import Work, compare, print_heading

RUNS = 5

# CuPy's singular values take so long that they get a shorter stack.
COUNTS = dict.fromkeys(["solve", "inv", "det", "slogdet", "cholesky", "eigh"], 1 << 20) | {"svd": 1 << 14}


def factorize(name: str, matrices: np.ndarray[Any, Any], xp: Any) -> Work:
    a = xp.asarray(matrices)
    right_sides = [xp.ones((*a.shape[:-1], 1), a.dtype)] if name == "solve" else []
    return partial(getattr(xp.linalg, name), a, *right_sides)


def definite_matrices(side: int, dtype: str) -> np.ndarray[Any, Any]:
    rng = cw.random.default_rng(0)
    roots = rng.standard_normal((max(COUNTS.values()), side, side)).astype(dtype)
    return (roots @ roots.mT + cw.eye(side, dtype=dtype)).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[2, 3, 4, 8])
    parser.add_argument("--dtypes", nargs="+", default=["float32", "float64"])
    parser.add_argument("--only", nargs="+", choices=list(COUNTS), default=list(COUNTS))
    args = parser.parse_args()
    print_heading()
    with cw.Device("cuda"):
        for dtype in args.dtypes:
            for side in args.sides:
                matrices = definite_matrices(side, dtype)
                for name in args.only:
                    title = f"{name} of {COUNTS[name]} {side} x {side} {dtype}"
                    compare(title, partial(factorize, name, matrices[: COUNTS[name]]), RUNS)


if __name__ == "__main__":
    main()
