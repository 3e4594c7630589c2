"""Random programs give NumPy's results. CUTWATER_TEST_SEEDS=FIRST:END runs other, or more, seeds."""

import os

import numpy as np
import pytest

import cutwater as cw

from programs import Program, namespace

SEEDS = range(*map(int, os.environ.get("CUTWATER_TEST_SEEDS", "0:40").split(":")))


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_leaves_every_variable_as_numpy_does(seed):
    program = Program(seed, steps=20)
    text = "\n".join(program.lines)
    print(text)
    variables = namespace(cw)
    exec(text, variables)
    # Bases are variables too, so whole storages are compared. The order decides what is fused with what.
    for name in program.random.sample(program.names, len(program.names)):
        np.testing.assert_array_equal(variables[name].numpy(), program.variables[name], name, strict=True)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_each_replay_of_a_random_program_is_as_running_its_lines_again(seed):
    program = Program(seed, steps=20)
    cut = program.random.randrange(1, 10)
    before = "\n".join(program.lines[:cut])
    block = "\n".join(line for line in program.lines[cut:] if not line.endswith(".tolist()"))
    print(before, "# The capture begins.", block, sep="\n")
    variables, outside = namespace(cw), namespace(np)
    exec(before, variables)
    with cw.capture() as graph:
        exec(block, variables)
    with np.errstate(all="ignore"):
        exec(before, outside)
        for _ in range(2):
            exec(block, expected := dict(outside))
            graph.replay()
    for name in program.names:
        np.testing.assert_array_equal(variables[name].numpy(), expected[name], name, strict=True)
