"""`explain` prints the schedule that would run, and changes nothing."""

import io

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, same

pytestmark = pytest.mark.usefixtures("device")


def explained(*arrays):
    text = io.StringIO()
    cw.explain(*arrays, file=text)
    return text.getvalue()


def costly(x):
    for _ in range(20):
        x = cw.sin(x) * cw.exp(-x)
    return x


def test_it_lists_each_kernel_with_what_it_reads_and_writes(device):
    host, x = numbered((100, 8), "float32")
    y = x - x.mean(0)
    with counts(launches=0, compiles=0, bytes_in_use=0):
        lines = explained(y).splitlines()
    assert lines[0] == f"2 steps on {device}"
    assert [line.split()[0] for line in lines[1:]] == [
        *("1.", "reads", "writes"),
        *("2.", "apart", "reads", "reads", "writes"),
    ]
    assert "float32[8]: it is a reduction" in lines[3]
    assert "arg0 float32[800]: it is a result" in lines[-1]
    with counts(launches=2):
        same(y, host - host.mean(0))


def test_without_arguments_it_prints_what_a_wait_would_run(capsys):
    _, x = numbered((100,))
    results = x.min(), cw.cumsum(-x)
    cw.explain()
    printed = capsys.readouterr().out
    assert printed.startswith("2 steps")
    assert "min" in printed
    assert "Scan" in printed
    cw.synchronize()
    assert explained(*results) == "Nothing is pending.\n"


def test_a_costly_row_is_stored_and_a_cheap_one_is_not():
    row, matrix = cw.asarray(np.ones(1000)), cw.empty((4000, 1000))
    assert "compute each element several times" in explained(matrix * costly(row))
    assert explained(matrix * (row + 1)).startswith("1 step")


def test_a_costly_value_that_several_kernels_read_is_computed_once():
    def statistics(t):
        return t.sum(0), t.sum(1), t.max()

    assert explained(*statistics(costly(cw.empty((2000, 2000))))).count("sin") == 1


def test_a_stencil_that_is_read_in_blocks_is_stored_and_not_each_of_its_rolls():
    def restricted(xp, u):
        residual = sum(xp.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u
        return xp.sum(xp.reshape(residual, (30, 2, 40, 2)), axis=(1, 3))

    host, u = numbered((60, 80), "int32")
    result = restricted(cw, u)
    assert explained(result).count("writes") == 2
    same(result, restricted(np, host))


def test_a_cheap_value_above_a_stored_one_is_not_stored_too():
    def runge_kutta(xp, state):
        def slope(at):
            x, y, z = at[:, 0], at[:, 1], at[:, 2]
            return xp.stack([10 * (y - x), x * (28 - z) - y, x * y - 3 * z], axis=1)

        a = slope(state)
        b = slope(state + 0.001 * a)
        c = slope(state + 0.001 * b)
        return state + 0.0003 * (a + 2 * b + 2 * c + slope(state + 0.002 * c))

    host = np.random.default_rng(0).random((1 << 15, 3))
    result = runge_kutta(cw, cw.asarray(host))
    assert explained(result).count("writes") <= 5
    same(result, runge_kutta(np, host))
