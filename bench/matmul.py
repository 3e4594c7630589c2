"""Time matrix products beside PyTorch's, on the same GPU and the same values."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

import cutwater as cw

Product = Callable[[Any, Any], Any]

DTYPES = ("float32", "float16", "bfloat16", "float64")
CASES: dict[str, tuple[tuple[int, ...], tuple[int, ...], Product]] = {
    "square": ((4096, 4096), (4096, 4096), lambda a, b: a @ b),
    "transposed": ((4096, 4096), (4096, 4096), lambda a, b: a.mT @ b),
    "batched": ((256, 512, 512), (256, 512, 512), lambda a, b: a @ b),
    "shared factor": ((256, 512, 512), (512, 512), lambda a, b: a @ b),
    "tall": ((1 << 20, 128), (128, 128), lambda a, b: a @ b),
    "gram": ((1 << 20, 128), (1 << 20, 128), lambda a, b: a.mT @ b),
    "matrix-vector": ((16384, 16384), (16384,), lambda a, b: a @ b),
    "vector-matrix": ((16384,), (16384, 16384), lambda a, b: a @ b),
    "tiny batched": ((1 << 20, 3, 3), (1 << 20, 3, 3), lambda a, b: a @ b),
}
ROUNDS = 5
CALLS = 10


def ours(tensor: torch.Tensor) -> cw.Array:
    """Equal values matter, since they decide how much power the multipliers draw."""
    dtype = str(tensor.dtype).removeprefix("torch.")
    view = cw.borrow(tensor.data_ptr(), tuple(tensor.shape), dtype, owner=tensor)
    torch.cuda.synchronize()
    return cw.copy(view).eval()


def seconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    wait()
    return (time.perf_counter() - start) / CALLS


def compare(name: str, dtype: str) -> None:
    left, right, product = CASES[name]
    x, y = (torch.randn(shape, dtype=getattr(torch, dtype), device="cuda") for shape in (left, right))
    a, b = ours(x), ours(y)
    sides = [(lambda: product(a, b).eval(), cw.synchronize), (lambda: product(x, y), torch.cuda.synchronize)]
    # The sides take turns, so that both meet the same clock speeds. The first round warms up.
    rounds = [[seconds(call, wait) for call, wait in sides] for _ in range(ROUNDS + 1)][1:]
    own, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{name:14} {dtype:9} {own * 1e6:9.1f} µs, PyTorch {theirs * 1e6:9.1f} µs: {theirs / own:5.0%}")


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for case in CASES:
        for each in DTYPES:
            compare(case, each)
