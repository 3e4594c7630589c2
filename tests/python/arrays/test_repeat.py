"""Repeating each element."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("count", [0, 3])
def test_one_count_is_a_deferred_copy(axis, count):
    host, x = numbered((2, 4))
    with counts(launches=0):
        result = x.repeat(count, axis)
    x[...] = 0
    same(result, host.repeat(count, axis))


@pytest.mark.parametrize(
    ("each", "axis"), [([2, 0, 5], 1), ([0, 0], 0), ([3], 1), (2, 0), ([1, 0, 0, 300, 2, 0], None)], ids=str
)
def test_each_element_may_have_its_own_count(each, axis):
    host, x = numbered((2, 3))
    same(cw.repeat(x, cw.asarray(each), axis), np.repeat(host, each, axis))
    same(cw.repeat(x, each, axis), np.repeat(host, each, axis))


def test_the_host_may_give_more_counts_than_an_array_has_axes():
    host, x = numbered((100,))
    for each in (host % 3, (host % 3).tolist()):
        same(cw.repeat(x, each), np.repeat(host, each))


def test_arrays_without_elements_or_axes_are_repeated():
    same(cw.repeat(cw.asarray(5), 2), [5, 5])
    same(cw.repeat(cw.zeros((0, 2)), cw.asarray([3]), 0), np.zeros((0, 2)))
    same(cw.repeat(cw.zeros((0, 2)), cw.asarray([3, 1]), 1), np.zeros((0, 4)))


def test_bad_counts_are_refused():
    x = cw.arange(3)
    for negative in (-1, cw.asarray([2, -1, 2]), cw.full(3, 2**63 - 1)):
        with refused(ValueError, "negative"):
            cw.repeat(x, negative)
    with refused(ValueError):
        cw.repeat(x, 2**62)
    with refused(ValueError, "(2,)", "3 elements"):
        cw.repeat(x, x[:2])
    with refused(TypeError, "float64"):
        cw.repeat(x, x * 1.0)
    with cw.capture(), refused(cw.CaptureError, "repeat", "size of its result"):
        cw.repeat(x, x)
