"""Kernels that are written in Python, with `cupyx.jit`."""

import math

import numpy as np
import pytest

import cutwater as cw
from cutwater.cupyx import jit

from expect import numbered, refused, same

BLOCK = 32


@jit.rawkernel(device=True)
def common_divisor(a, b):
    while b != 0:
        a, b = b, a % b
    return abs(a)


def arithmetic(a, b):
    return a // b, a % b, a**2 - (a & 6), max(a, b, 0), 1 if 0 < a <= b or not a else -1


@jit.rawkernel()
def of_integers(a, b, out):
    i = jit.grid(1)
    if i >= a.size:
        return
    x, y, row = a[i], b[i], out[i]
    row[0], row[1], row[2] = x // y, x % y, x**2 - (x & 6)
    out[i, 3] = max(x, y, 0)
    out[i][4] = 1 if 0 < x <= y or not x else -1
    out[i, len(row) - 1] = common_divisor(x, y)


def test_integers_follow_pythons_rules(device):
    a, b = [7, -7, 7, -7, 0, 2], [2, 2, -2, -14, 5, 6]
    out = cw.zeros((6, 6), int)
    of_integers[1, 8](cw.asarray(a), cw.asarray(b), out.T)
    same(out.T, [[*arithmetic(x, y), math.gcd(x, y)] for x, y in zip(a, b, strict=True)])


def test_mathematics_over_two_axes(device):
    @jit.rawkernel()
    def wave(x, scale, y):
        row, column = jit.grid(2)
        total = cw.float64(0)
        for k in range(5, 0, -1):
            if k == 4:
                continue
            if k < 2:
                break
            total += cw.sin(x[row, column] / k) * 0.1 + math.floor(scale) + x[row, column] // -1.5 % 4
        y[row, column] = total + cw.arctan2(x.shape[1], x[0, 0])

    host, x = numbered((2, 3), "float64")
    y = cw.empty_like(x)
    wave((1, 1), (2, 3), (x, 2.5, y))
    expected = sum(np.sin(host / k) * 0.1 + 2 + host // -1.5 % 4 for k in (5, 3, 2)) + np.arctan2(3, 1)
    cw.testing.assert_allclose(y, expected, 1e-14)


@pytest.mark.parametrize("size", [BLOCK, None])
def test_shared_memory_shuffles_and_atomics(device, size):
    @jit.rawkernel()
    def add_up(x, total):
        held = jit.shared_memory(x.dtype, size)
        held[jit.threadIdx.x] = 0
        for i in jit.range(jit.grid(1), x.size, jit.gridsize(1), unroll=True):
            held[jit.threadIdx.x] += x[i]
        jit.syncthreads()
        part = held[len(held) - 1 - jit.threadIdx.x]
        for step in range(5):
            part += jit.shfl_xor_sync(0xFFFFFFFF, part, 1 << step)
        if jit.laneid() == 0:
            jit.atomic_add(total, 0, part)

    host, x = numbered((150,), "float32")
    total = cw.zeros(1, cw.float32)
    add_up((2,), (BLOCK,), (x, total), shared_mem=4 * BLOCK)
    same(total, host.sum(keepdims=True))


def loses_a_fraction(x):
    count = 0
    count += x[0]


def makes_a_list(x):
    x[0] = [1]


def returns(x):
    return x[0]


@pytest.mark.parametrize(
    ("function", "phrase"),
    [(loses_a_fraction, "count += x[0]"), (makes_a_list, "x[0] = [1]"), (returns, "returns a value")],
)
def test_what_cannot_be_translated_is_named(device, function, phrase):
    with refused(TypeError, function.__name__, phrase):
        jit.rawkernel()(function)[1, 1](cw.ones(1))
