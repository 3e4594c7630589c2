"""Writes wait and fuse as other lines do."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, same

pytestmark = pytest.mark.usefixtures("device")


def launches_of(loop, *arrays):
    before = cw.stats().launches
    results = [result.numpy() for result in loop(*arrays)]
    return cw.stats().launches - before, results


def drift(x, v):
    for _ in range(100):
        x = x + v * 0.25
    return (x,)


def drift_in_place(x, v):
    for _ in range(100):
        x += v * 0.25
    return (x,)


def drift_by_slice(x, v):
    for _ in range(100):
        x[:] = x + v * 0.25
    return (x,)


def drift_by_out(x, v):
    for _ in range(100):
        cw.add(x, v * 0.25, out=x)
    return (x,)


def descent(p, m):
    for _ in range(40):
        m = 0.5 * m + (p - p.mean())
        p = p - 0.125 * m
    return p, m


def descent_in_place(p, m):
    for _ in range(40):
        m *= 0.5
        m += p - p.mean()
        p -= 0.125 * m
    return p, m


def diffusion(u, _):
    for _ in range(40):
        u = u + 0.25 * (cw.roll(u, 1) + cw.roll(u, -1) - 2 * u)
    return (u,)


def diffusion_in_place(u, _):
    for _ in range(40):
        u += 0.25 * (cw.roll(u, 1) + cw.roll(u, -1) - 2 * u)
    return (u,)


@pytest.mark.parametrize(
    ("pure", "in_place"),
    [
        (drift, drift_in_place),
        (drift, drift_by_slice),
        (drift, drift_by_out),
        (descent, descent_in_place),
        (diffusion, diffusion_in_place),
    ],
)
def test_a_loop_in_place_launches_no_more_than_out_of_place(pure, in_place):
    def start():
        return [cw.asarray(row) for row in np.random.default_rng(0).random((2, 500))]

    pure_launches, expected = launches_of(pure, *start())
    launches, results = launches_of(in_place, *start())
    assert launches <= pure_launches
    np.testing.assert_allclose(results, expected, rtol=1e-12)


def test_writes_launch_nothing_until_they_are_read():
    host, x = numbered((8, 8))

    def program(xp, x):
        kept = x.copy()
        x[1:-1] += 5
        x[:, 0] = 0
        xp.multiply(x, 2, out=x)
        return x, kept

    with counts(launches=0):
        results = program(cw, x)
    for result, expected in zip(results, program(np, host), strict=True):
        same(result, expected)


def test_a_write_that_is_overwritten_unseen_is_not_made():
    (_, x), (_, y) = numbered((100,)), numbered((10,))
    with counts(launches=1):
        for value in range(5):
            x[10:20] = y * value
        assert x.numpy()[9:12].tolist() == [10, 4, 8]


def test_each_view_of_a_storage_sees_a_pending_write():
    host, x = numbered((4, 6))
    views, expected = (x.T, x[1], x[::-1, ::2]), (host.T, host[1], host[::-1, ::2])
    for array in (x, host):
        array *= 3
        array[1, 2:] -= array[0, :4]
    for view, wanted in zip(views, expected, strict=True):
        same(view, wanted)


def test_a_users_kernel_comes_between_the_writes_around_it():
    host, x = numbered((32,))
    double = cw.compile("__global__ void twice(int* x) { x[threadIdx.x] *= 2; }").kernel("twice")
    x += 1
    before = x * 10
    double(x, grid=1, block=32)
    x[:4] = 0
    same(before, (host + 1) * 10)
    same(x, np.where(host > 4, (host + 1) * 2, 0))


def test_a_factorization_by_element_updates_agrees_with_numpy():
    def factor(a):
        for i in range(len(a)):
            for j in range(i):
                a[i, j] -= a[i, :j] @ a[:j, j]
                a[i, j] /= a[j, j]
            for j in range(i, len(a)):
                a[i, j] -= a[i, :i] @ a[:i, j]
        return a

    host = np.random.default_rng(0).random((9, 9)) + 9 * np.eye(9)
    np.testing.assert_allclose(factor(cw.asarray(host)).numpy(), factor(host), rtol=1e-13)
