"""Memory that the host can see, the pool, and copies between devices."""

import threading
import weakref

import numpy as np
import pytest

import cutwater as cw

from expect import counts, free_garbage, numbered, refused, same
from kernels import kernel
from processes import not_under_sanitizer

MAKERS = {
    "pinned": lambda size: cw.empty_pinned(size, cw.float32),
    "managed": lambda size: cw.empty_managed(size, cw.float32),
    "registered": lambda size: cw.pin(np.empty(4 * size, np.float32))[:size],
}


@pytest.mark.parametrize("kind", MAKERS)
def test_the_host_and_kernels_share_memory(device, kind):
    x = MAKERS[kind](5)
    assert x[::2].memory_kind == ("managed" if kind == "managed" else "pinned")
    x.host_view()[...] = 3
    y = x + 1
    kernel("slow_fill")(x[1:], 7, 3, 200_000, threads=3, stream=cw.Stream())
    view = x.host_view()
    assert view.tolist() == x.tolist() == [3, 7, 7, 7, 3]
    del x
    view[...] = 0
    assert y.tolist() == [4] * 5
    assert MAKERS[kind](0).host_view().shape == (0,)


@pytest.mark.parametrize("source", MAKERS)
@pytest.mark.parametrize("target", MAKERS)
def test_copies_go_between_all_kinds(device, source, target):
    host, x = numbered((6,), "float32")
    first, second = MAKERS[source](6), MAKERS[target](8)
    first[...] = x
    second[...] = -1
    second[1:7] = first
    x[::-1] = second[2:]
    same(second.host_view(), np.concatenate([[-1], host, [-1]], dtype=np.float32))
    assert x.tolist() == [-1, 6, 5, 4, 3, 2]


@not_under_sanitizer
def test_a_copy_with_pinned_memory_takes_no_kernel_and_no_wait(device):
    source, result = cw.empty_pinned(4, cw.int32), cw.empty_pinned(4, cw.int32)
    x, view, go = cw.zeros(4, cw.int32), source.host_view(), threading.Event()
    cw.Stream.current().call(go.wait)
    try:
        with counts(launches=0):
            x[...] = source
            result[...] = x
        view[...] = 5
    finally:
        go.set()
    assert result.host_view().tolist() == [5] * 4


def test_a_pinned_array_is_kept_until_its_work_ends(device):
    host = np.zeros(4, np.float32)
    alive, x = weakref.ref(host), cw.pin(host)
    with refused(ValueError, "pinned already"):
        cw.pin(host[1:])
    kernel("slow_fill")(x, 7, 4, 200_000, threads=4)
    del x
    cw.synchronize()
    assert host.tolist() == [7] * 4
    x = cw.pin(host)
    del host
    assert alive() is not None
    del x
    assert alive() is None


def test_what_the_host_cannot_share_is_refused(device):
    for host in (np.zeros((2, 3)).T, np.broadcast_to(0, 1)):
        with refused(ValueError, "writable, row-major"):
            cw.pin(host)
    for host in ([1.0], np.zeros(2, ">f4"), np.zeros(2, object)):
        with refused(TypeError, "pin"):
            cw.pin(host)
    with refused(ValueError, "cannot see device memory"):
        cw.zeros(2).host_view()
    with refused(ValueError, "its base"):
        cw.empty_pinned(4)[::2].host_view()
    assert cw.zeros(2).memory_kind == "device"


@pytest.fixture
def pool(device):
    free_garbage()
    found = cw.memory_pool()
    cw.synchronize()
    found.trim()
    yield found
    found.limit = None
    found.set_allocator()


def test_the_pool_reports_its_use_and_is_trimmed(pool):
    in_use, reserved = pool.in_use, pool.reserved
    pool.reset_peak()
    arrays = [cw.zeros(size, cw.uint8) for size in (1 << 20, 1 << 18, 1000)]
    del arrays[:2]
    assert (pool.in_use, pool.peak) == (in_use + 1000, in_use + (5 << 18) + 1000)
    pool.trim(keep=reserved + (1 << 20) + 1024)
    assert reserved + 1024 < pool.reserved <= reserved + (1 << 20) + 1024
    pool.trim()
    assert pool.reserved == reserved + 1024
    assert 0 < pool.free <= cw.Device.current().total_memory
    with refused(ValueError, "-1"):
        pool.trim(-1)


def test_a_limit_counts_cached_memory_only_until_it_is_needed(pool):
    assert pool.limit is None
    pool.limit = limit = pool.reserved + (1 << 20)
    cw.zeros(1 << 19, cw.uint8)
    kept = cw.zeros(3 << 18, cw.uint8)
    with refused(MemoryError, "524288 bytes", f"limit of {limit}"):
        cw.zeros(1 << 19, cw.uint8)
    assert pool.reserved <= pool.limit == limit
    pool.limit = None
    assert cw.zeros_like(kept).size == kept.size


def test_a_reduction_under_each_limit_is_right_or_is_refused(pool):
    x = cw.ones((100_000, 3), cw.int32)
    outcomes = set()
    for spare in [0, 512, 1024, 2048, 1 << 20]:
        pool.trim()
        pool.limit = pool.reserved + spare
        try:
            outcomes.add(tuple(x.sum(axis=0).tolist()))
        except cw.OutOfMemoryError:
            outcomes.add("refused")
    assert outcomes == {"refused", (100_000,) * 3}


class Arena:
    """An allocator over managed memory, which both devices reach and the pool knows nothing of."""

    def __init__(self, capacity):
        self.capacity, self.blocks, self.streams = capacity, {}, []

    def allocate(self, size, stream):
        if sum(block.size for block in self.blocks.values()) + size > self.capacity:
            raise MemoryError("the arena is full")
        block = cw.empty_managed(size, cw.uint8).host_view()
        self.blocks[block.ctypes.data] = block
        self.streams.append(stream)
        return block.ctypes.data

    def free(self, address):
        del self.blocks[address]


def test_an_outside_allocator_gives_the_memory_and_gets_it_back(pool):
    arena = Arena(1 << 20)
    pool.set_allocator(arena.allocate, arena.free)
    with cw.Stream() as stream:
        host, x = numbered((100_000,))
        total = (x + 1).sum()
        assert int(total) == (host + 1).sum()
    assert set(arena.streams) == {stream}
    with x.read_access() as address:
        assert address in arena.blocks
    pool.set_allocator()
    del x, total
    cw.synchronize()
    assert arena.blocks == {}


def test_a_full_allocator_gets_the_cache_back_before_its_error_is_raised(pool):
    arena = Arena(1 << 16)
    pool.set_allocator(arena.allocate, arena.free)
    cw.zeros(1 << 15, cw.uint8)
    kept = cw.zeros(3 << 14, cw.uint8)
    with pytest.raises(MemoryError, match="the arena is full"):
        cw.zeros_like(kept)


def test_a_bad_allocator_is_refused(pool):
    freed = []
    for result, kind, phrase in [
        (None, MemoryError, "cannot give"),
        ("x", TypeError, "address"),
        (7, ValueError, "Align"),
    ]:
        pool.set_allocator(lambda size, stream, result=result: result, freed.append)
        with refused(kind, phrase):
            cw.zeros(10)
    assert freed == [7]
    pool.set_allocator(lambda size, stream: cw.empty(size, cw.uint8), freed.append)
    with refused(ValueError, "from elsewhere"):
        cw.zeros(10)
    with refused(TypeError, "`free`"):
        pool.set_allocator(print)


@pytest.fixture
def pair(device):
    """Two devices of one kind."""
    found = [each for each in cw.devices() if each.kind == device.kind]
    if len(found) < 2:
        pytest.skip("there is only one GPU")
    return found[:2]


@not_under_sanitizer
def test_a_copy_between_devices_waits_on_neither_and_is_ordered_on_both(pair):
    first, second = pair
    x = cw.zeros(4, cw.int32, device=first)
    x.to_device(second).numpy()
    go_first, go_second = threading.Event(), threading.Event()
    cw.Stream.current(first).call(go_first.wait)
    cw.Stream.current(second).call(go_second.wait)
    try:
        x[...] = 1
        moved = x.to_device(second)
        with cw.Stream(first):
            x[...] = 2
        go_first.set()
        threading.Event().wait(0.02)  # Time for a write that does not wait to go first.
    finally:
        go_first.set()
        go_second.set()
    assert (moved.device, moved.tolist(), x.tolist()) == (second, [1] * 4, [2] * 4)


@not_under_sanitizer
def test_a_stream_waits_for_another_devices_event_without_the_host(pair):
    first, second = (cw.Stream(each) for each in pair)
    go, event, order = threading.Event(), cw.Event(), []
    first.call(lambda: (go.wait(), order.append("first")))
    try:
        event.record(first)
        second.wait(event)
        second.call(lambda: order.append("second"))
        threading.Event().wait(0.02)
    finally:
        go.set()
    second.synchronize()
    assert order == ["first", "second"]


def test_each_device_has_its_own_pool(pair):
    first, second = (cw.memory_pool(each) for each in pair)
    free_garbage()
    before = first.in_use, second.in_use
    first.limit = 0
    try:
        x = cw.zeros(100, cw.uint8, device=pair[1])
        with refused(MemoryError, str(pair[0])):
            x.to_device(pair[0])
    finally:
        first.limit = None
    assert (first.in_use, second.in_use) == (before[0], before[1] + 100)
