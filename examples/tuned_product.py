"""Find the fastest tile for a matrix product. A second run finds the answer in the cache.

Usage: tuned_product.py [SIZE]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

import cutwater as cw

n = int(sys.argv[1]) if len(sys.argv) > 1 else 250
source = Path(__file__).with_suffix(".cu").read_text()
module = cw.compile(source)

host_a, host_b = np.random.default_rng(0).random((2, n, n), np.float32)
a, b, c = cw.asarray(host_a), cw.asarray(host_b), cw.empty((n, n), cw.float32)


def product(tile: int, rows: int) -> Callable[[], None]:
    """Compiles one variant, and gives its launch, which is all that `tune` times."""
    kernel = module.kernel(f"product<{tile}, {rows}>")
    tiles = (n + tile - 1) // tile
    return lambda: kernel(c, a, b, n, grid=(tiles, tiles), block=(tile, tile // rows))


# A tile of 64 with one row for each thread needs too large a block, so `tune` passes it over.
tuning = cw.tune(product, {"tile": [16, 32, 64], "rows": [1, 8]}, key=f"{n} {source}", repeat=3, warmup=1)
for choice, result in tuning.trials:
    print(choice, "cannot run" if isinstance(result, str) else f"{result * 1e6:.1f} us")
print("Remembered:" if tuning.remembered else "Found:", tuning.best)

c[...] = 0
product(**tuning.best)()
print("Agrees with NumPy:", np.allclose(c.numpy(), host_a @ host_b, rtol=1e-4))
