"""Time indexing by arrays beside CuPy, on the same values. It needs a GPU and CuPy."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import cutwater as cw

from harness.libraries import LIBRARIES, Library

Case = Callable[[Any, dict[str, Any], Any], Any]

COUNT = 1 << 25
REPEAT = 20

rng = np.random.default_rng(0)
HOST: dict[str, np.ndarray[Any, Any]] = {
    "vector": rng.random(COUNT, np.float32),
    "anywhere": rng.integers(0, COUNT, COUNT),
    "early": rng.integers(0, 1 << 16, COUNT, np.int32),
    "rows": rng.integers(0, COUNT // 128, COUNT // 128),
    "triples": rng.integers(0, COUNT // 4, COUNT // 4),
    "columns": rng.integers(0, 4096, 4096),
    "labels": rng.integers(0, 16, COUNT),
    "in order": np.arange(COUNT),
}

# `a` holds those arrays, `xp` is the library, and `out` is a vector to write to.
CASES: dict[str, Case] = {
    "random gather": lambda xp, a, out: a["vector"][a["anywhere"]],
    "gather from a small table": lambda xp, a, out: a["vector"][a["early"]],
    "gather * 2 + 1": lambda xp, a, out: a["vector"][a["anywhere"]] * 2 + 1,
    "sum of a gather": lambda xp, a, out: xp.sum(a["vector"][a["early"]]),
    "rows of 128": lambda xp, a, out: a["vector"].reshape(-1, 128)[a["rows"]],
    "rows of 127": lambda xp, a, out: a["vector"][: 127 << 18].reshape(-1, 127)[a["rows"]],
    "rows of 3": lambda xp, a, out: a["vector"][: 3 << 23].reshape(-1, 3)[a["triples"]],
    "column sums of rows": lambda xp, a, out: xp.sum(a["vector"].reshape(-1, 128)[a["rows"]], axis=0),
    "take along the inner axis": lambda xp, a, out: xp.take(a["vector"].reshape(-1, 4096), a["columns"], 1),
    "take_along_axis": lambda xp, a, out: xp.take_along_axis(
        a["vector"].reshape(-1, 16), a["labels"].reshape(-1, 16), 1
    ),
    "random scatter": lambda xp, a, out: out.__setitem__(a["anywhere"], a["vector"]),
    "scatter into a small table": lambda xp, a, out: out[: 1 << 16].__setitem__(a["early"], a["vector"]),
    "scatter to a quarter": lambda xp, a, out: out.__setitem__(
        a["anywhere"][: COUNT // 4], a["vector"][: COUNT // 4]
    ),
    "scatter to a sixteenth": lambda xp, a, out: out.__setitem__(
        a["anywhere"][: COUNT // 16], a["vector"][: COUNT // 16]
    ),
    "scatter in order": lambda xp, a, out: out.__setitem__(a["in order"], a["vector"]),
    "scatter rows of 4": lambda xp, a, out: out.reshape(-1, 4).__setitem__(
        a["triples"], a["vector"].reshape(-1, 4)
    ),
    "scatter rows of 128": lambda xp, a, out: out.reshape(-1, 128).__setitem__(
        a["rows"], a["vector"].reshape(-1, 128)
    ),
    "assign to a mask": lambda xp, a, out: out.__setitem__(a["vector"] < 0.5, 0),
    "random scatter-add": lambda xp, a, out: xp.add.at(out, a["anywhere"], a["vector"]),
    "add rows into 16": lambda xp, a, out: xp.add.at(
        out[:512].reshape(16, 32), a["labels"][: COUNT // 32], a["vector"].reshape(-1, 32)
    ),
    "bincount of 16": lambda xp, a, out: xp.bincount(a["labels"]),
    "weighted bincount of 16": lambda xp, a, out: xp.bincount(a["labels"], a["vector"]),
    "histogram of 100": lambda xp, a, out: xp.histogram(a["vector"], 100)[0],
}


class Timer:
    def __init__(self, library: Library) -> None:
        self.xp, self.wait = library.xp, library.wait
        self.arrays = {name: library.upload(values) for name, values in HOST.items()}
        self.out = self.xp.zeros(COUNT, np.float32)

    def seconds(self, case: Case, repeat: int) -> float:
        start = time.perf_counter()
        for _ in range(repeat):
            result = case(self.xp, self.arrays, self.out)
            for array in (result, self.out):  # Deferred writes would merge across the repeats.
                if isinstance(array, cw.Array):
                    array.eval()
        self.wait(None)
        return (time.perf_counter() - start) / repeat

    def microseconds(self, case: Case) -> float:
        self.seconds(case, 2)
        return 1e6 * min(self.seconds(case, REPEAT) for _ in range(2))


if __name__ == "__main__":
    ours, theirs = Timer(LIBRARIES["cutwater"]()), Timer(LIBRARIES["cupy"]())
    print(f"{cw.Device.current().model}, {COUNT} float32 elements")
    print(f"{'':28}{'cutwater':>12}{'CuPy':>12}")
    for name, case in {"copy": lambda xp, a, out: a["vector"] + 0, **CASES}.items():
        own, other = ours.microseconds(case), theirs.microseconds(case)
        print(f"{name:28}{own:9.0f} us{other:9.0f} us{other / own:8.2f}x", flush=True)
