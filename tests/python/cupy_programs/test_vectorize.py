"""`vectorize` and `fuse`, against the same functions on the host."""

import math

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused, same


def collatz(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def least_odd_factor(n):
    for k in range(2, n):
        if k % 2 == 0:
            continue
        if n % k == 0:
            break
    else_found = n < 3 or n % k != 0
    return n if else_found else k


def graded(n):
    if 2 < n <= 4:
        return -n
    if not n > 5 and n != 1:
        low, high = n, 2 * n
        return max(low, high, 5)
    return math.floor(math.sqrt(n))


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


@pytest.mark.parametrize("function", [collatz, least_odd_factor, graded, factorial])
def test_each_element_takes_its_own_path(device, function):
    host = np.array([1, 2, 3, 4, 5, 6])
    same(cw.vectorize(function)(cw.asarray(host)), np.vectorize(function)(host))


def test_branches_are_one_launch(device):
    host = np.linspace(-1, 1, 5, dtype=np.float32)
    x, slope = cw.asarray(host), 0.5
    leaky, negated = cw.vectorize(lambda x: x if x > 0 else slope * x), cw.vectorize(lambda x: -x)
    with counts(launches=1):
        same(negated(leaky(x)), -np.where(host > 0, host, slope * host))


def test_several_results_broadcast_and_take_their_types(device):
    def pair(a, b):
        return a + b, 1

    a, b = np.arange(2)[:, None], np.arange(3)
    for got, expected in zip(
        cw.vectorize(pair, "fb")(cw.asarray(a), cw.asarray(b)), np.vectorize(pair, "fb")(a, b), strict=True
    ):
        same(got, expected)


def test_what_cannot_run_is_refused(device):
    def partial(x):  # noqa: RET503
        if x > 0:
            return x

    with refused(TypeError, "some elements"):
        cw.vectorize(partial)(cw.arange(3))
    with refused(TypeError, "source"):
        cw.vectorize(eval("lambda x: x if x > 0 else 0"))(cw.arange(3))
    with refused(TypeError, "[x]", "ElementwiseKernel"):
        cw.vectorize(lambda x: [x])(cw.arange(3))


@pytest.mark.parametrize("fuse", [cw.fuse, cw.fuse(), cw.fuse(kernel_name="energy")])
def test_a_fused_function_is_one_launch(device, fuse):
    @fuse
    def energy(x, y):
        return cw.sum((x - y) ** 2)

    x = cw.asarray(np.arange(4.0))
    with counts(launches=1):
        same(energy(x, 1), np.sum((np.arange(4.0) - 1) ** 2))
    assert energy.__name__ == "energy"
