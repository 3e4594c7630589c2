"""Time image filters, statistics and a sparse product on two libraries, and check that they agree.

    python bench/images.py                                # cutwater and CuPy, on a GPU
    python bench/images.py cutwater numpy --shrink 64     # without one, beside NumPy and SciPy

A ratio above 1 means that the first library is faster. The status is 1 if any results differ.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from harness.libraries import LIBRARIES, Library
from harness.timing import seconds

SCIPY = {"cutwater": "cutwater.scipy", "cupy": "cupyx.scipy", "numpy": "scipy"}
SIDE = 8192
ROWS, ROW_LENGTH = 1 << 21, 16
SPARSE = "csr_product"


@dataclass(frozen=True)
class Leeway:
    difference: float = 1e-5  # of the largest value
    outliers: float = 0  # the share of the elements that may differ by more


LEEWAY = {
    # Coordinates may be worked out in single precision, and a pixel on the border may fall on either side.
    "rotate": Leeway(5e-3, 1e-4),
    # An edge that is rounded the other way moves a few elements into the next bin.
    "histogram": Leeway(1e-3),
}


def make_inputs(shrink: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    side, band = max(8, SIDE // shrink), max(1, ROWS // shrink**2 // ROW_LENGTH)
    rows = band * ROW_LENGTH
    # One random column from each band, so that a row's columns rise and never repeat.
    columns = rng.integers(0, band, (rows, ROW_LENGTH), np.int32) + np.arange(0, rows, band, dtype=np.int32)
    return {
        "image": rng.random((side, side), np.float32),
        "weights": rng.random((7, 7), np.float32),
        "points": np.linspace(0, 1, 100, dtype=np.float32),
        "heights": rng.random(100, np.float32),
        "values": rng.random(columns.size, np.float32),
        "columns": columns.reshape(-1),
        "starts": np.arange(0, columns.size + 1, ROW_LENGTH, dtype=np.int32),
        "vector": rng.random(rows, np.float32),
    }


def workloads(name: str, library: Library, inputs: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    xp = library.xp
    ndimage, sparse = (import_module(f"{SCIPY[name]}.{part}") for part in ("ndimage", "sparse"))
    given = {key: library.upload(value) for key, value in inputs.items()}
    image, vector = given["image"], given["vector"]
    matrix = sparse.csr_matrix((given["values"], given["columns"], given["starts"]), shape=vector.shape * 2)
    return {
        "gaussian_filter": lambda: ndimage.gaussian_filter(image, 2),
        "convolve": lambda: ndimage.convolve(image, given["weights"]),
        "uniform_filter": lambda: ndimage.uniform_filter(image, 5),
        "median_filter": lambda: ndimage.median_filter(image, 3),
        "maximum_filter": lambda: ndimage.maximum_filter(image, 5),
        "sobel": lambda: ndimage.sobel(image),
        "rotate": lambda: ndimage.rotate(image, 30, reshape=False, order=1),
        "percentile": lambda: xp.percentile(image, 90),
        "interp": lambda: xp.interp(image, given["points"], given["heights"]),
        "histogram": lambda: xp.histogram(image, 256)[0],
        SPARSE: lambda: matrix @ vector,
    }


def agrees(got: Any, want: Any, leeway: Leeway) -> bool:
    if got.shape != want.shape:
        return False
    near = np.abs(got - want) <= leeway.difference * max(want.max(), -want.min())  # NaN is never near.
    return bool(near.size - np.count_nonzero(near) <= leeway.outliers * near.size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", nargs="?", default="cutwater", choices=SCIPY)
    parser.add_argument("peer", nargs="?", default="cupy", choices=SCIPY)
    parser.add_argument("--shrink", type=int, default=1, help="divide each side of the image by this")
    parser.add_argument("--only", default="", help="workloads, comma-separated")
    args = parser.parse_args()
    if args.shrink < 1:
        parser.error("--shrink must be 1 or more")
    names = (args.first, args.peer)
    libraries = [LIBRARIES[name]() for name in names]
    inputs = make_inputs(args.shrink)
    calls = [workloads(name, library, inputs) for name, library in zip(names, libraries, strict=True)]
    chosen = [name for name in args.only.split(",") if name] or list(calls[0])
    if unknown := set(chosen) - calls[0].keys():
        parser.error(f"there is no workload {unknown.pop()!r}. Choose from: {', '.join(calls[0])}")

    ratios, differing = {}, []
    print(f"{'microseconds':18}", *(f"{column:>12}" for column in (*names, "ratio")))
    for name in chosen:
        pairs = [(library, each[name]) for library, each in zip(libraries, calls, strict=True)]
        got, want = (np.asarray(library.download(call())) for library, call in pairs)
        if not agrees(got, want, LEEWAY.get(name, Leeway())):
            differing.append(name)
        first, peer = (seconds(library, call) for library, call in pairs)
        ratios[name] = peer / first
        verdict = "  the results differ" if name in differing else ""
        print(f"{name:18} {first * 1e6:12.1f} {peer * 1e6:12.1f} {ratios[name]:12.2f}{verdict}", flush=True)

    if dense := [ratio for name, ratio in ratios.items() if name != SPARSE]:
        print(
            f"{args.first} is {statistics.geometric_mean(dense):.2f}x as fast as {args.peer} (geometric mean"
            f" of {len(dense)}, without the sparse product), and {min(dense):.2f}x at worst"
        )
    if differing:
        sys.exit(f"The results differ for {', '.join(differing)}.")


if __name__ == "__main__":
    main()
