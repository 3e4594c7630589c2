"""Random programs keep the promises in `programs`. CUTWATER_TEST_SEEDS=FIRST:END runs other seeds."""

import numpy as np
import pytest

import cutwater as cw

from expect import seeds
from programs import Mismatch, check_program, numbered, write_program
from programs.checks import Download, check_downloads, check_repeat, noise

SEEDS = seeds(100)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees_with_numpy_shows_one_value_and_repeats(seed):
    text = write_program(seed)
    print(numbered(text))
    check_program(text)


def test_the_checks_allow_a_sum_any_order_but_only_one():
    text = """
        x = xp.asarray(noise(0, (40, 130), "float32"))
        total = xp.sum(x, axis=1, keepdims=True)
        see(x - total)
        see(total)"""
    x = noise(0, (40, 130), "float32")
    forward, backward = (np.cumsum(terms, axis=1)[:, -1:] for terms in (x, x[:, ::-1]))

    def downloads(subtracted, total):
        return [Download(4, x - subtracted), Download(5, total)]

    check_downloads(text, downloads(forward, forward))
    check_downloads(text, downloads(backward, backward))
    with pytest.raises(Mismatch, match="two values"):
        check_downloads(text, downloads(forward, backward))
    with pytest.raises(Mismatch, match="not NumPy's"):
        check_downloads(text, downloads(forward - x[:, :1], forward - x[:, :1]))
    with pytest.raises(Mismatch, match="Two runs differ"):
        check_repeat(downloads(forward, forward), downloads(backward, backward))


def test_the_checks_allow_arithmetic_no_error():
    text = 'see(xp.asarray(noise(0, (9,), "float32")) * 1.1 + 0.3)'
    right = noise(0, (9,), "float32") * 1.1 + 0.3
    check_downloads(text, [Download(1, right)])
    with pytest.raises(Mismatch, match="not NumPy's"):
        check_downloads(text, [Download(1, np.nextafter(right, np.inf))])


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
@pytest.mark.parametrize("seed", SEEDS[::20])
def test_a_large_expression_agrees_with_numpy(seed):
    hosts = list(np.random.default_rng(seed).integers(-9, 9, (40, 6, 6), np.int32))
    got = grow(np.random.default_rng(seed), cw, [cw.asarray(host) for host in hosts])
    np.testing.assert_array_equal(got.numpy(), grow(np.random.default_rng(seed), np, hosts))
