"""Check what the transformer saved against the same model in NumPy.

Usage: check.py FOLDER

NumPy takes the whole sequence at once, in float64 and with no cache.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
PROMPT_LENGTH = 4
TOLERANCE = 1e-4  # As a share of the largest logit.


class Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.heads = int(np.load(folder / "heads.npy"))
        self.layers = len(list(folder.glob("*.qkv.weight.npy")))

    def weight(self, name: str) -> Floats:
        return np.asarray(np.load(self.folder / f"{name}.npy"), np.float64)

    def linear(self, name: str, x: Floats) -> Floats:
        return x @ self.weight(f"{name}.weight").T + self.weight(f"{name}.bias")

    def norm(self, name: str, x: Floats) -> Floats:
        scaled: Floats = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return scaled * self.weight(f"{name}.gain") + self.weight(f"{name}.bias")

    def attend(self, layer: int, x: Floats) -> Floats:
        count = len(x)
        q, k, v = self.linear(f"{layer}.qkv", x).reshape(count, 3, self.heads, -1).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(count, dtype=bool), q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1]), -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ v
        return self.linear(f"{layer}.projection", mixed.swapaxes(0, 1).reshape(count, -1))

    def logits(self, tokens: NDArray[np.int64]) -> Floats:
        x = self.weight("embedding")[tokens] + self.weight("positions")[: len(tokens)]
        for layer in range(self.layers):
            x = x + self.attend(layer, self.norm(f"{layer}.attention_norm", x))
            up = self.linear(f"{layer}.up", self.norm(f"{layer}.mlp_norm", x))
            gelu = 0.5 * up * (1 + np.tanh(np.sqrt(2 / np.pi) * (up + 0.044715 * up**3)))
            x = x + self.linear(f"{layer}.down", gelu)
        return self.norm("norm", x) @ self.weight("embedding").T


def check(folder: Path) -> None:
    tokens, logits = np.load(folder / "tokens.npy"), np.load(folder / "logits.npy")
    expected = Model(folder).logits(tokens[:-1])
    error = np.abs(logits - expected).max() / np.abs(expected).max()
    if not error < TOLERANCE:
        sys.exit(f"The logits differ from NumPy's by {error:.1e} of the largest.")
    if not np.array_equal(tokens[PROMPT_LENGTH:], logits.argmax(-1)[PROMPT_LENGTH - 1 :]):
        sys.exit("A token is not the one with the largest logit.")
    print(f"The logits of {len(logits)} steps equal NumPy's, to {error:.1e} of the largest.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    check(Path(sys.argv[1]))
