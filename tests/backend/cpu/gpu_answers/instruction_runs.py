"""Run each instruction form on edge values and seeded random ones. As a script, record a GPU's answers:

python tests/backend/cpu/gpu_answers/instruction_runs.py tests/backend/cpu/gpu_answers/answers.npz
"""

import hashlib
import sys
from functools import cache

import numpy as np
from instruction_forms import FAMILIES, SOURCES, Form, width
from numpy.typing import NDArray

import cutwater as cw

EDGES = 16  # The first two sources meet in every pair of them.
CASES = EDGES * EDGES + 64
Bits = NDArray[np.uint64]


def noise(seed: str) -> Bits:
    """Random bits that depend on no library's version."""
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * CASES), "<u8")


def real_bits(values: NDArray[np.float64], kind: str) -> Bits:
    if kind == "bf16":
        return real_bits(values, "f32") >> np.uint64(16)
    size = width(kind) // 8
    with np.errstate(over="ignore"):
        return values.astype(f"f{size}").view(f"u{size}").astype(np.uint64)


def edge_values(kind: str) -> Bits:
    if kind == "count":
        return np.array([0, 1, 2, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 260, 2**32 - 1], np.uint64)
    if "f" not in kind:
        top = 1 << (width(kind) - 1)
        numbers = [0, 1, 2, 3, 127, 128, 255, 256, 0x7FF0, top >> 1 | 1, top - 1, top, top + 1, -129, -2, -1]
        return np.array([number % (2 * top) for number in numbers], np.uint64)
    bits = real_bits(
        np.array([0, -0.0, 1, -1, 0.5, 2.5, -1.5, 300.75, 2.0**31, np.inf, -np.inf, np.nan]), kind
    )
    sign, infinity = int(bits[1]), int(bits[9])
    least_normal = infinity & -infinity
    return np.append(bits, np.array([1, sign | (least_normal - 1), least_normal, infinity - 1], np.uint64))


def tile_values(kind: str, seed: str) -> Bits:
    """For products that sum across a warp, where an edge value in each lane would leave only NaNs."""
    if kind.endswith("x2"):
        return tile_values(kind[:-2], seed) | tile_values(kind[:-2], f"upper {seed}") << np.uint64(16)
    random = noise(seed)
    warp = np.arange(CASES) // 32
    spread = np.array([1, 2, 4, 8, 12, 16, 24, 8, 8, 4])[warp]
    highest = np.array([0, 0, 2, 2, 2, 4, 4, -10, -10 if kind == "f16" else -64, 2])[warp]
    exponent = highest - (random % np.uint64(251)).astype(int) % spread
    values = real_bits(np.ldexp((random >> np.uint64(11)) / 2.0**52 - 1, exponent), kind)
    values[(warp >= 7) & (random % np.uint64(5) == 0)] = 0
    odd = (warp == 9) & (random % np.uint64(23) == 0)
    return np.where(odd, edge_values(kind)[random % np.uint64(EDGES)], values)


@cache
def inputs(kind: str, position: int) -> Bits:
    if kind.startswith("tile_"):
        return tile_values(kind.removeprefix("tile_"), f"{kind} {position}")
    if kind.endswith("x2"):
        return inputs(kind[:-2], position) | inputs(kind[:-2], position + 1)[::-1] << np.uint64(16)
    random = noise(f"{kind} {position}")
    unit = (random >> np.uint64(11)) / 2.0**52 - 1
    if kind == "angle":
        return real_bits(unit * np.pi, "f32")
    values = random % np.uint64(70) if kind == "count" else random >> np.uint64(64 - width(kind))
    if "f" in kind:  # Most are of ordinary size, so that sums and conversions have something to round.
        values[:-16] = real_bits(np.ldexp(unit, (random % np.uint64(16)).astype(int) - 4), kind)[:-16]
    pairs = np.arange(EDGES * EDGES)
    choice = (
        (pairs // EDGES, pairs % EDGES)[position] if position < 2 else random[: len(pairs)] % np.uint64(EDGES)
    )
    values[: len(pairs)] = edge_values(kind)[choice]
    return values


def program(forms: list[Form], columns: list[tuple[str, int]]) -> str:
    lines = [
        ".version 7.8\n.target sm_90\n.address_size 64",  # Some of the bfloat16 forms need it.
        ".visible .entry run(.param .u64 inputs, .param .u64 outputs) {",
        f".shared .align 32 .b64 tile[{CASES}];",
        ".reg .b64 from, cell; .reg .b32 t; .reg .pred p; mov.u32 t, %tid.x;",
        "ld.param.u64 from, [inputs]; mad.wide.u32 from, t, 8, from;",
        "ld.param.u64 cell, [outputs]; mad.wide.u32 cell, t, 8, cell;",
    ]
    for form in forms:
        lines.append("{")
        for position, kind in enumerate(form.sources):
            name, offset = SOURCES[position], 8 * CASES * columns.index((kind, position))
            lines.append(f".reg .b{width(kind)} {name}; ld.global.b{width(kind)} {name}, [from+{offset}];")
        if form.result == "pred":
            lines.append(f".reg .pred D; {form.code}; selp.b32 t, 1, 0, D; st.b32 [cell], t;")
        else:
            lines.append(f".reg .b{width(form.result)} D; {form.code}; st.b{width(form.result)} [cell], D;")
        lines.append(f"add.u64 cell, cell, {8 * CASES}; }}")
    return "\n".join([*lines, "}"])


def columns_of(forms: list[Form]) -> list[tuple[str, int]]:
    return sorted({(kind, position) for form in forms for position, kind in enumerate(form.sources)})


def run(forms: list[Form]) -> Bits:
    """A row of answers for each form, from the current device."""
    columns = columns_of(forms)
    answers = cw.asarray(np.zeros((len(forms), CASES), np.uint64))
    sources = cw.asarray(np.stack([inputs(*column) for column in columns]))
    cw.load(program(forms, columns).encode()).kernel("run")(sources, answers, grid=1, block=CASES)
    return np.asarray(answers.numpy(), np.uint64)


def record(path: str) -> None:
    recorded = {}
    with cw.Device("cuda"):
        for name, family in FAMILIES.items():
            forms = list(family())
            recorded[f"{name} forms"] = np.array([form.code.encode() for form in forms])
            recorded[name] = run(forms)
    np.savez_compressed(path, allow_pickle=False, **recorded)


if __name__ == "__main__":
    record(sys.argv[1])
