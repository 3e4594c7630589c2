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


# Each with its chance.
JOINS = {
    lambda xp, a, b, other: a + b: 0.5,
    lambda xp, a, b, other: a * 3 - b: 0.2,
    lambda xp, a, b, other: xp.where(a > other, a, b) ^ 5: 0.1,
    lambda xp, a, b, other: a.T + b[::-1]: 0.08,
    lambda xp, a, b, other: xp.concat([a[:2], other[2:3], b[3:]], axis=0) + a: 0.05,
    lambda xp, a, b, other: a - xp.max(b, axis=0, keepdims=True): 0.02,
    lambda xp, a, b, other: a - xp.max(b, axis=1, keepdims=True): 0.03,
    lambda xp, a, b, other: xp.max(a[:, None] + b[None], axis=2): 0.02,
}


def grow(rng, xp, leaves):
    """One expression over all the leaves, far larger than a kernel, of any shape from a chain to a bush."""
    pending, used = list(leaves), list(leaves)
    reach = rng.choice([2, 4, len(leaves)])
    while len(pending) > 1:
        parts = [pending.pop(-rng.integers(1, min(reach, len(pending)) + 1)) for _ in range(2)]
        b, a = parts if rng.random() < 0.3 else parts[::-1]
        join = rng.choice(list(JOINS), p=list(JOINS.values()))
        pending.append(join(xp, a, b, used[rng.integers(len(used))]))
        used.append(pending[-1])
    return pending[0]


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("seed", SEEDS[::8])
def test_a_large_expression_agrees_with_numpy(seed):
    hosts = list(np.random.default_rng(seed).integers(-9, 9, (40, 6, 6), np.int32))
    got = grow(np.random.default_rng(seed), cw, [cw.asarray(host) for host in hosts])
    np.testing.assert_array_equal(got.numpy(), grow(np.random.default_rng(seed), np, hosts))
