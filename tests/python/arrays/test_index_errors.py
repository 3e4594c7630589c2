"""An index on the device that is out of range: which waits raise it, and what can be read afterwards."""

import numpy as np
import pytest

import cutwater as cw

from expect import numbered, refused, same


def out_of_range(index=10):
    return refused(IndexError, f"index {index} is out of range", "length 10")


@pytest.fixture
def x(device):
    return numbered((10,))[1]


@pytest.fixture
def bad(device):
    return cw.asarray([1, 10, 3])


@pytest.mark.parametrize("index", [10, -11, 2**32, 2**63 - 1, -(2**63), 2**64 - 1])
def test_the_error_names_the_index_and_the_length(x, index):
    with out_of_range(index):
        x[cw.asarray([0, index], "int64" if index < 2**63 else "uint64")].numpy()


def test_each_axis_is_checked_by_itself(device):
    with refused(IndexError, "index 4 is out of range for axis 1, of length 4"):
        cw.zeros((3, 4))[cw.asarray([0]), cw.asarray([4])].numpy()


def test_an_empty_result_checks_its_indices(bad):
    cw.zeros((10, 0))[bad]
    with out_of_range():
        cw.synchronize()


def record_and_wait():
    event = cw.Event()
    event.record()
    event.synchronize()


@pytest.mark.parametrize("wait", [cw.synchronize, lambda: cw.Stream.current().synchronize(), record_and_wait])
def test_a_wait_raises_once_and_the_result_is_never_read(x, bad, wait):
    y = x[bad]
    with out_of_range():
        wait()
    wait()
    for read in (y.numpy, y.numpy, (y + 1).numpy, y[0].item):
        with out_of_range():
            read()


def test_only_what_came_of_the_index_raises(x, bad):
    y = x[bad].eval()
    good = x[cw.asarray([1, 2, 3])].eval()
    with cw.Stream():
        derived = (y + 1).eval()
        same(good, np.int32([2, 3, 4]))
        with out_of_range():
            derived.numpy()


@pytest.mark.parametrize(
    ("text", "changes"), [("x[bad] = 0", [-3, -5]), ("x[bad] += 1", [1, 1]), ("cw.add.at(x, bad, 1)", [1, 1])]
)
def test_an_assignment_skips_the_index_and_its_target_stays_usable(bad, text, changes):
    host, base = numbered((12,))
    exec(text, {"cw": cw, "x": base[1:11], "bad": bad})
    with out_of_range():
        base.numpy()
    host[[2, 4]] += changes
    same(base, host)


def test_assigning_a_bad_result_is_an_error_each_time(x, bad):
    y = x[bad].eval()
    for _ in range(2):
        x[:3] = y
        with out_of_range():
            x.numpy()
    assert x[9].item() == 10


def test_one_bad_step_of_a_long_loop_is_not_lost(x, bad):
    good, total = cw.asarray([1, 2, 3]), cw.zeros(3, "int32")
    for step in range(700):
        total += x[bad if step == 5 else good]
    with out_of_range():
        total.numpy()


def test_each_replay_checks_its_own_indices(x, bad):
    with cw.capture() as graph:
        y = x[bad]
    for _ in range(2):
        bad[1] = 10
        graph.replay()
        with out_of_range():
            y.numpy()
        bad[1] = 9
        graph.replay()
        same(y, np.int32([2, 10, 4]))


def test_lanes_beyond_the_indices_raise_nothing(x):
    indices = cw.asarray([99, 1, 2, 3, 4, 5, 99, 99], "int32")[1:6]
    same(x[indices], np.int32([2, 3, 4, 5, 6]))
    assert cw.sum(x[90 // (indices * 10)]).item() == 10 + 5 + 4 + 3 + 2
    assert x[cw.arange(5, 10)].tolist() == [6, 7, 8, 9, 10]
