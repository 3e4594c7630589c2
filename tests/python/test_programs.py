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
