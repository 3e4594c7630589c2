"""Draw each library's share of the memory limit on each workload.

    python bench/chart.py docs/performance.json docs/performance.svg

The input is a list of rows, each with a workload's `name`, its `limit` in seconds, and `seconds` by library.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

LABELS = {"cupy": "CuPy", "torch": "PyTorch", "jax_jit": "jax.jit", "torch_compile": "torch.compile"}


def main(source: str, target: str) -> None:
    rows = json.loads(Path(source).read_text())
    names = [row["name"] for row in rows]

    def shares(library: str) -> list[float]:
        return [100 * row["limit"] / row["seconds"][library] for row in rows]

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cutwater"})
    figure, axes = plt.subplots(figsize=(8, 7), layout="constrained")
    axes.barh(names, shares("cutwater"), height=0.65, color="#a9d3e8", label="cutwater")
    for (library, label), marker in zip(LABELS.items(), "osD^", strict=True):
        axes.plot(shares(library), names, marker, markersize=5, label=label)
    axes.axvline(100, color="gray", linewidth=0.8)
    axes.set(xlabel="Speed, as a percentage of a device-to-device copy's", ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
