"""Holds the CPU device to what an H100 answered for each instruction form."""

from pathlib import Path

import numpy as np
import pytest
from instruction_forms import FAMILIES
from instruction_runs import inputs, run

import cutwater as cw

# PTX's bounds for the approximate forms: relative, then absolute. The first whose words all appear applies.
BOUNDS = {
    "ftz f64": (2**-20, 0),
    "f64": (2**-51, 0),
    "tanh f16": (0, 2**-10.987),
    "tanh": (2**-11, 0),
    "ex2 f16": (2**-9.9, 2**-24),
    "ex2": (2**-22, 2**-149),
    "lg2": (2**-22, 2**-22),
    "sin": (0, 2**-20.5),
    "cos": (0, 2**-20.5),
    "div": (2**-22, 2**-149),
    "rsqrt": (2**-22.9, 0),
    "sqrt": (2**-23, 0),
    "rcp": (2**-23, 2**-149),
}


def agree(family, form, ours, theirs):
    if family != "approximate":
        return ours == theirs
    words = set(form.code.split()[0].split("."))
    relative, absolute = next(bound for key, bound in BOUNDS.items() if words.issuperset(key.split()))
    size = int(form.result[1:]) // 8
    with np.errstate(invalid="ignore"):
        a, b = (bits.astype(f"u{size}").view(f"f{size}").astype(np.float64) for bits in (ours, theirs))
        return (ours == theirs) | (np.abs(a - b) <= np.maximum(relative * np.abs(a), absolute)) & np.isfinite(
            a
        )


@pytest.fixture(params=["avx512", "avx2", "portable"])
def each_vector_width(request):
    before = cw.settings()
    cw.configure(cpu_vectors=request.param, check=request.param == "avx2")
    with cw.Device("cpu"):
        yield
    cw.configure(cpu_vectors=before.cpu_vectors, check=before.check)


@pytest.mark.usefixtures("each_vector_width")
@pytest.mark.parametrize("family", FAMILIES)
def test_instructions_give_the_gpus_answers(family):
    forms = list(FAMILIES[family]())
    with np.load(Path(__file__).with_name("answers.npz")) as recorded:
        if family not in recorded:
            pytest.skip("no GPU's answers are recorded for this family: run instruction_runs.py on one")
        codes = [code.decode() for code in recorded[f"{family} forms"]]
        assert codes == [form.code for form in forms], "Record the answers again, with instruction_runs.py."
        answers = recorded[family]
    differences = []
    for form, ours, theirs in zip(forms, run(forms), answers, strict=True):
        for case in np.flatnonzero(~agree(family, form, ours, theirs))[:1]:
            sources = [hex(inputs(kind, position)[case]) for position, kind in enumerate(form.sources)]
            differences.append(f"{form.code} of {sources} gave {ours[case]:#x}, not {theirs[case]:#x}")
    assert differences == []
