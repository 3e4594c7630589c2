"""Measure the device memory that fused workloads and a long time loop take."""

import os
import subprocess
import sys
from collections.abc import Callable

import cutwater as cw

from cases.workloads import gelu, softmax

SIDE = 8192


def nearest_centre(x: cw.Array, y: cw.Array) -> cw.Array:
    d = x.reshape(-1, 1, 16) - y.reshape(-1, 16)[:32]
    return cw.argmin(cw.sum(d * d, axis=2), axis=1)


WORKLOADS: dict[str, Callable[[cw.Array, cw.Array], cw.Array]] = {
    "gelu": lambda x, _: gelu(cw, x),
    "transposed_product": lambda x, y: x.T * y + 1,
    "squared_error": lambda x, y: cw.mean((x - y) ** 2),
    "column_variance": lambda x, y: cw.var(x * y, axis=0),
    "softmax": lambda x, _: softmax(cw, x),
    "nearest_centre": nearest_centre,
}


def peak(name: str) -> None:
    """The pool keeps all that it has taken, so in a fresh process its size is the peak."""
    x, y = cw.ones((SIDE, SIDE), cw.float32), cw.ones((SIDE, SIDE), cw.float32)
    result = WORKLOADS[name](x, y).eval()
    cw.synchronize()
    least = x.nbytes + y.nbytes + result.nbytes
    print(f"{name:20} peak memory is inputs + output + {cw.stats().bytes_reserved / least - 1:.3%}")


def resident_megabytes() -> float:
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def time_steps() -> None:
    u = cw.full(1 << 20, 0.5)
    for step in range(1, 100_001):
        u = u + 1e-3 / step * (u - u * u * u)
        if step in (1000, 10_000, 100_000):
            device, host = cw.stats().bytes_reserved / 1e6, resident_megabytes()
            print(f"step {step:6}: {device:.1f} MB on the device, {host:.0f} MB on the host")
    print(f"u = {float(u[0]):.6f} after {cw.stats().launches} launches and {cw.stats().compiles} compiles")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peak(sys.argv[1])
    else:
        for workload in WORKLOADS:
            subprocess.run([sys.executable, __file__, workload], check=True)
        time_steps()
