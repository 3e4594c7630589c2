"""Callbacks, priorities, and the order of work across streams."""

import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cutwater as cw

from expect import refused
from kernels import kernel
from processes import not_under_sanitizer, output_of_code

SIZE = 64


def test_a_callback_runs_between_the_work_before_and_after_it(device):
    x, seen = cw.empty_pinned(2, cw.float32), []
    view, stream = x.host_view(), cw.Stream.current()

    def look_and_change():
        seen.append(view.tolist())
        view[...] = 5

    kernel("slow_fill")(x, 3, 2, 200_000, threads=2)
    stream.call(look_and_change)
    assert (x + 1).tolist() == [6, 6]
    assert seen == [[3, 3]]
    with refused(TypeError, "function"):
        stream.call(3)


def test_a_callback_that_uses_the_device_is_refused_and_does_not_hang(device, monkeypatch):
    x, stream, event, problems = cw.zeros(2), cw.Stream.current(), cw.Event(), []
    deferred = x + 1
    event.record()
    monkeypatch.setattr(sys, "unraisablehook", lambda problem: problems.append(str(problem.exc_value)))
    uses = [x.numpy, deferred.numpy, device.synchronize, stream.synchronize, event.synchronize, lambda: x + 1]
    for use in uses:
        stream.call(use)
    stream.synchronize()
    assert ["callback cannot use a device" in problem for problem in problems] == [True] * len(uses)


@not_under_sanitizer
def test_dropping_things_does_not_wait_for_a_callback(device):
    things = [cw.empty_pinned(4), cw.empty_managed(4), cw.compile("__global__ void nothing() {}")]
    dropped, seen = threading.Event(), []
    cw.Stream.current().call(lambda: seen.append(dropped.wait(30)))
    things.clear()
    dropped.set()
    cw.synchronize()
    assert seen == [True]


def test_a_process_exits_with_callbacks_queued(device):
    code = """
        import time
        for _ in range(100):
            cw.Stream.current().call(lambda: time.sleep(0.005))
    """
    assert output_of_code(code, device=device) == ""


def test_a_priority_is_kept_within_the_devices_range(device):
    assert [cw.Stream(priority=priority).priority for priority in (0, -1, 0, 100)] == [0, -1, 0, 0]
    assert -100 < cw.Stream(priority=-100).priority < 0


@pytest.mark.parametrize("policy", ["spin", "yield", "block"])
def test_each_wait_policy_waits(device, policy):
    ended = []
    cw.configure(wait=policy)
    try:
        cw.Stream.current().call(lambda: (time.sleep(0.03), ended.append(cw.settings().wait)))
        cw.synchronize()
    finally:
        cw.configure(wait="")
    assert ended == [policy]


def test_native_handles_are_a_gpus_alone(device):
    stream, event = cw.Stream(), cw.Event()
    assert event.native_handle == 0
    event.record(stream)
    with cw.capture() as graph:
        cw.zeros(1)
    assert {each.native_handle != 0 for each in (stream, event, graph)} == {device.kind == "cuda"}
    assert stream.__cuda_stream__() == (0, stream.native_handle)
    with refused(TypeError, "__cuda_stream__"):
        cw.Stream.adopt("stream")


class RandomWork:
    """Reads, writes and releases of a few arrays, on four streams and two threads, with no wait between them.

    A lock gives the threads' steps one serial order, in which NumPy follows them. With ordering off, each use
    goes through a bare address, so the library knows of no earlier one, and no memory is released.
    """

    def __init__(self, ordered):
        self.streams = [cw.Stream() for _ in range(4)]
        self.lock = threading.Lock()
        self.expected = [np.full(SIZE, index, np.int32) for index in range(6)]
        self.arrays = [cw.asarray(values) for values in self.expected]
        self.addresses = None if ordered else [self.address_of(array) for array in self.arrays]
        self.reads = []
        cw.synchronize()

    @staticmethod
    def address_of(array):
        with array.read_access() as address:
            return address

    def use(self, index):
        return cw.borrow(self.addresses[index], SIZE, cw.int32) if self.addresses else self.arrays[index]

    def step(self, choose):
        to, source = choose.sample(range(6), 2)
        action, number = choose.choice(["read", "fill", "upload", "replace", "write"]), choose.randrange(1000)
        if action == "read":
            self.reads.append((self.use(source).copy().eval(), self.expected[source]))
        elif action in ("fill", "upload"):
            self.expected[to] = np.full(SIZE, number, np.int32)
            self.use(to)[...] = number if action == "fill" else cw.asarray(self.expected[to])
        else:
            self.expected[to] = self.expected[source] + number
            if action == "replace" and not self.addresses:
                self.arrays[to] = (self.use(source) + number).eval()
            else:
                self.use(to)[...] = self.use(source) + number

    def run(self, seed):
        choose = random.Random(seed)
        for _ in range(200):
            with choose.choice(self.streams) as stream, self.lock:
                if choose.random() < 0.1:
                    stream.call(lambda: time.sleep(0.002))
                self.step(choose)

    def mistakes(self, seed):
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(self.run, (2 * seed, 2 * seed + 1)))
        results = [*self.reads, *zip(self.arrays, self.expected, strict=True)]
        mistakes = sum(not np.array_equal(array.numpy(), expected) for array, expected in results)
        cw.synchronize()
        return mistakes


@pytest.mark.parametrize("seed", range(5))
def test_random_work_on_four_streams_and_two_threads_equals_the_serial_result(device, seed):
    assert RandomWork(ordered=True).mistakes(seed) == 0


@not_under_sanitizer
def test_the_same_work_goes_wrong_with_ordering_off(device):
    assert any(RandomWork(ordered=False).mistakes(seed) for seed in range(5))
