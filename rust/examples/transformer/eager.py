"""Time the transformer's model in eager PyTorch, on the weights that it saved, for as many tokens.

Usage: eager.py FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch

functional = torch.nn.functional

PROMPT_LENGTH = 4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Model:
    def __init__(self, folder: Path) -> None:
        self.saved = {path.stem: torch.from_numpy(np.load(path)).to(DEVICE) for path in folder.glob("*.npy")}
        self.heads, self.width = int(self.saved["heads"]), self.saved["embedding"].shape[1]
        shape = (2, 1, self.heads, len(self.saved["tokens"]), self.width // self.heads)
        self.caches = [torch.zeros(shape, device=DEVICE) for name in self.saved if name.endswith("qkv.bias")]

    def linear(self, name: str, x: torch.Tensor) -> torch.Tensor:
        return functional.linear(x, self.saved[f"{name}.weight"], self.saved[f"{name}.bias"])

    def norm(self, name: str, x: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(x, (self.width,), self.saved[f"{name}.gain"], self.saved[f"{name}.bias"])

    def next_token(self, token: int, position: int) -> int:
        x = (self.saved["embedding"][token] + self.saved["positions"][position])[None]
        for layer, cache in enumerate(self.caches):
            qkv = self.linear(f"{layer}.qkv", self.norm(f"{layer}.attention_norm", x))
            qkv = qkv.view(3, 1, self.heads, 1, -1)
            cache[..., position : position + 1, :] = qkv[1:]
            mixed = functional.scaled_dot_product_attention(qkv[0], *cache[..., : position + 1, :])
            x = x + self.linear(f"{layer}.projection", mixed.reshape(1, -1))
            up = self.linear(f"{layer}.up", self.norm(f"{layer}.mlp_norm", x))
            x = x + self.linear(f"{layer}.down", functional.gelu(up, approximate="tanh"))
        return int(functional.linear(self.norm("norm", x), self.saved["embedding"]).argmax())


def generate(model: Model, prompt: list[int], length: int) -> tuple[list[int], float]:
    """Gives the tokens, and how many were made in a second."""
    for position, token in enumerate(prompt[:-1]):
        model.next_token(token, position)
    tokens, start = list(prompt), time.perf_counter()
    while len(tokens) < length:
        tokens.append(model.next_token(tokens[-1], len(tokens) - 1))
    return tokens, (length - len(prompt)) / (time.perf_counter() - start)


def main(folder: Path) -> None:
    model = Model(folder)
    ours = model.saved["tokens"].tolist()
    with torch.inference_mode():
        generate(model, ours[:PROMPT_LENGTH], len(ours))  # It warms up.
        tokens, rate = generate(model, ours[:PROMPT_LENGTH], len(ours))
    same = sum(a == b for a, b in zip(tokens, ours, strict=True))
    print(f"{rate:.1f} tokens a second on {DEVICE}. Of {len(ours)} tokens, {same} are the same.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
