"""An array shows the same bits to all its readers, and a run repeats."""

import threading

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")


def uniform(*shape, seed=0):
    return cw.asarray(np.random.default_rng(seed).random(shape, np.float32))


@pytest.mark.parametrize(("dimensions", "centres"), [(3, 4), (33, 5), (64, 8), (200, 3)])
def test_each_row_of_distances_holds_its_own_minimum(dimensions, centres):
    distances = ((uniform(500, dimensions)[:, None] - uniform(centres, dimensions, seed=1)) ** 2).sum(-1)
    assert (distances == distances.min(1, keepdims=True)).numpy().any(1).all()


def test_a_held_sum_is_what_its_earlier_readers_saw():
    x = uniform(70, 90)
    total = x.sum(1, keepdims=True)
    shares, turned = (x / total).numpy(), (x.T / total.T).numpy()
    same(shares, x.numpy() / total.numpy())
    same(turned, shares.T)


def test_other_threads_do_not_change_a_programs_bits():
    def program():
        w, x = uniform(40), uniform(300, 40, seed=1)
        for _ in range(60):
            w = w - 0.001 * ((x @ w - 1)[:, None] * x).mean(0)
        return w.numpy().tobytes()

    def disturb():
        with device:
            while not done.is_set():
                (cw.ones(100) * 2).sum().item()
                cw.synchronize()

    alone, done, device = program(), threading.Event(), cw.empty(0).device
    other = threading.Thread(target=disturb)
    other.start()
    try:
        assert {program() for _ in range(3)} == {alone}
    finally:
        done.set()
        other.join()


def test_an_element_is_a_value():
    host, x = numbered((2, 3))
    first = x[0, 0]
    x[0, 0], x[1, 2] = x[1, 2], x[0, 0]
    total = x[0, 1]
    total += 10
    assert (first.item(), total.item(), x.tolist()) == (1, 12, [[6, 2, 3], [4, 5, 1]])
    row = cw.asarray(host[0])
    elements = list(row)
    row[...] = 0
    assert [element.item() for element in elements] == [1, 2, 3]


def test_a_write_through_an_element_names_the_view_to_use():
    _, x = numbered((2, 3))
    element = x[1, 1]
    for write in (lambda: element.fill(0), lambda: cw.add(element, 1, out=element)):
        with refused(ValueError, "x[i, j, ...]"):
            write()
    x[1, 1, ...].fill(0)
    assert (element.item(), x.tolist()) == (5, [[1, 2, 3], [4, 0, 6]])


def test_an_exported_element_does_not_lend_its_array(cpu):
    host, x = numbered((3,))
    exported = np.from_dlpack(x[1])
    x[...] = 0
    assert (exported.item(), exported.flags.writeable) == (host[1], False)


def test_reading_an_element_compiles_nothing():
    host, x = numbered((5, 7), "complex64")
    with counts(compiles=0, launches=0):
        assert x[3, 4].item() == host[3, 4]
