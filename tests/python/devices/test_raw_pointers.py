import weakref

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same
from kernels import kernel

pytestmark = pytest.mark.usefixtures("device")


def address_of(array):
    with array.write_access() as address:
        return address


def test_work_on_a_lent_pointer_is_ordered_with_ours():
    host, array = numbered((64,), "float32")
    earlier, deferred, stream = array + 1, array * 3, cw.Stream()
    with deferred.read_access(stream) as source, array.write_access(stream) as target:
        kernel("twice")(cw.unchecked(target), cw.unchecked(source), 64, threads=64, stream=stream)
    same(array, host * 6)
    same(earlier, host + 1)


def test_only_a_contiguous_array_lends_its_pointer():
    _, array = numbered((4, 4))
    assert address_of(array[1]) == address_of(array) + 16
    with refused(ValueError, "contiguous"), array.T.read_access():
        pass


def test_borrowed_memory_is_released_once_after_its_last_view():
    host, owner = numbered((2, 3))
    alive, released = weakref.ref(owner), []
    cw.synchronize()
    row = cw.borrow(address_of(owner), (2, 3), cw.int32, owner=owner, release=lambda: released.append(1))[1]
    del owner
    result = row * 2
    assert (alive() is None, released) == (False, [])
    del row
    same(result, host[1] * 2)
    cw.synchronize()
    assert (alive() is None, released) == (True, [1])


def test_a_refused_borrow_releases_nothing():
    _, owner = numbered((4,))
    released = []
    with refused(ValueError, "negative"):
        cw.borrow(address_of(owner), -1, cw.int32, release=lambda: released.append(1))
    with refused(TypeError, "`release`"):
        cw.borrow(address_of(owner), 4, cw.int32, release=3)
    assert released == []


def test_operations_on_borrowed_memory_run_on_their_line_unless_fused():
    host, owner = numbered((8,))
    array = cw.borrow(address_of(owner), 8, cw.int32, owner=owner)
    with counts(launches=2):
        apart = array * 2 + array
    with counts(launches=1), cw.fuse():
        fused = array * 2 + array
    owner[...] = 0
    same(apart, host * 3)
    same(fused, host * 3)


def test_overlap_is_judged_by_address():
    host, owner = numbered((100, 100))
    first, second = (cw.borrow(address_of(owner), (100, 100), cw.int32, owner=owner) for _ in range(2))
    first += second.T
    same(first, host + host.T)


def test_host_memory_can_be_borrowed_by_the_cpu_device():
    host = np.zeros(4, np.float32)
    with cw.Device("cpu"):
        cw.borrow(host.ctypes.data, host.shape, host.dtype, owner=host)[1:3] = 7
        cw.synchronize()
    assert host.tolist() == [0, 7, 7, 0]
