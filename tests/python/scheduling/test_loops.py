"""Loops settle on a few kernels, and keep little memory alive."""

import random

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, same
from processes import output_of_code

pytestmark = pytest.mark.usefixtures("device")

LOOPS = {
    "momentum": "m = 0.9 * m + (p - t); p -= 0.01 * m",
    "normalized": "g = p - t; g = g / cw.sqrt((g * g).mean()); m = 0.9 * m + 0.1 * g; p = p - 0.1 * m",
    "read at each step": "p = p + 1; float((p * t).sum())",
    "logged": "p = p * 0.5 + t; log.append((p * p).mean())",
    "read now and then": "p = p + 0.1 * (cw.roll(p, 1) - p); step % 7 == 0 and float(p.max())",
    "by slices": "p[1:-1] = 0.5 * (p[2:] + p[:-2]); p[0] = step",
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_compiles_a_few_kernels(device, name, tmp_path):
    code = f"""
        import numpy as np
        p, m, t = (cw.asarray(row) for row in np.random.default_rng(0).random((3, 300)))
        log = []
        for step in range(400):
            {LOOPS[name]}
        cw.synchronize()
        print(cw.stats().compiles)"""
    assert int(output_of_code(code, device=device.kind, CUTWATER_CACHE_DIR=tmp_path)) <= 6


def test_a_loop_whose_branches_vary_stops_compiling():
    def run(u, steps, choose):
        for _ in range(steps):
            u = u + 1 if choose.random() < 0.5 else u * 0.5
        return u

    host, u = numbered((30,), "float64")
    u = run(u, 3000, random.Random(0)).eval()
    with counts(compiles=0):
        u = run(u, 3000, random.Random(1))
        same(u, run(run(host, 3000, random.Random(0)), 3000, random.Random(1)))


def test_steps_of_an_elementwise_loop_share_kernels():
    host, x = numbered((64,), "float32")
    before = cw.stats().launches
    for _ in range(1000):
        x, host = x * 0.5 + 1, host * 0.5 + 1
    same(x, host)
    assert cw.stats().launches - before <= 25


def test_logged_scalars_do_not_keep_their_batches():
    host, before = np.ones(2**19), cw.stats().bytes_in_use
    losses = []
    for step in range(60):
        batch = cw.asarray(host)
        losses.append((batch * step).mean())
        assert cw.stats().bytes_in_use - before < 48 << 20
    assert [loss.item() for loss in losses] == list(range(60))


def test_running_out_of_memory_first_computes_what_frees_some():
    pool, host, losses = cw.memory_pool(), np.ones(2**18), []
    cw.synchronize()
    pool.trim()
    pool.limit = pool.reserved + (9 << 20)
    try:
        losses.extend((cw.asarray(host) * step).mean() for step in range(20))
        assert [loss.item() for loss in losses] == list(range(20))
    finally:
        pool.limit = None


def test_a_loops_state_takes_the_memory_of_the_state_before():
    host, x = numbered((2**18,), "int32")
    before = cw.stats().bytes_in_use
    for _ in range(300):
        x, host = x - x.min() + 1, host - host.min() + 1
        assert cw.stats().bytes_in_use - before < 1.5 * host.nbytes
    same(x, host)


@pytest.mark.parametrize("branches", [0, 0xE222970DB603FB0])
def test_a_value_that_one_kernel_computes_and_a_later_one_loads(branches):
    def program(xp, fixed, u, v):
        for step in range(82):
            v = v + 0.01 * (xp.roll(u, 1, 0) - u if branches >> step % 60 & 1 else v)
            u += 0.01 * (fixed - v)
            xp.add(v, 0.01 * (step % 3) * (v @ fixed[0])[:, None] / 3, out=v)
            u[step % 3 :][:1] += 0.01 * v[1:2]
        return u + v

    inputs = np.random.default_rng(0).random((3, 3, 3), "float32")
    fixed, u, v = map(cw.asarray, inputs)
    np.testing.assert_allclose(program(cw, fixed.copy(), u, v).numpy(), program(np, *inputs), rtol=1e-4)


def test_a_schedule_that_repeats_with_new_numbers_and_arrays_keeps_its_order(device):
    """On a GPU it becomes one graph, whose nodes are patched."""

    def program(xp):
        a, totals = xp.array(np.arange(300 * 200).reshape(300, 200)), []
        for step in range(150):
            a = (a + a.sum(axis=0) % (step + 7)) % 1009
            a = (a - a.max(axis=1, keepdims=True) + xp.cumsum(a, axis=0)) % 997
            totals.append(int(a.sum()) if step % 50 else a.copy())
        return totals

    for got, wanted in zip(program(cw), program(np), strict=True):
        np.testing.assert_array_equal(np.asarray(got), wanted)
