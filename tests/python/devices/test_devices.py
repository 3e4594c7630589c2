"""Devices, streams and events."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused, same
from kernels import kernel

SLOW = 200_000


def on_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_a_device_is_found_by_name_and_by_number(device):
    assert cw.Device(device.kind) == cw.Device(str(device)) == cw.Device(cw.devices().index(device)) == device
    assert str(device) == device.name == f"{device.kind}:{device.index}"
    assert eval(repr(device), vars(cw).copy()) in {device}
    assert device != cw.Device("cpu:1")
    assert device.architecture >= 50
    assert device.total_memory > 0


@pytest.mark.parametrize("wanted", [99, -1, 2**70, "cuda:99", "cpu:2", "tpu", "cpu:x"])
def test_a_missing_device_is_an_error_that_lists_the_others(wanted):
    with refused(cw.DeviceError, *map(str, cw.devices())):
        cw.Device(wanted)


def test_scopes_nest_and_end_with_an_exception(device):
    outer = cw.Stream.current()
    with cw.Stream() as stream:
        with pytest.raises(KeyError), cw.Device("cpu:1"):  # noqa: PT012
            assert str(cw.empty(1).device) == "cpu:1"
            raise KeyError
        assert (cw.Stream.current(), cw.Device.current()) == (stream, device)
    assert cw.Stream.current() == outer != stream


def test_a_scope_belongs_to_its_thread(device):
    default = cw.Stream.current()
    with cw.Stream() as stream:
        assert on_another_thread(lambda: cw.Stream.current(device)) == default
        with refused(ValueError, "thread"):
            on_another_thread(lambda: stream.__exit__(None, None, None))


def test_generators_may_leave_scopes_out_of_order(device):
    def scoped(stream):
        with stream:
            yield

    default, streams = cw.Stream.current(), [cw.Stream(), cw.Stream()]
    first, second = map(scoped, streams)
    next(first), next(second)
    first.close()
    assert cw.Stream.current() == streams[1]
    second.close()
    assert cw.Stream.current() == default


def test_work_on_one_stream_waits_for_a_write_on_another(device):
    source, target = cw.zeros(64, cw.float32).eval(), cw.empty(64, cw.float32)
    twice = kernel("twice")
    kernel("slow_fill")(source, 3, 64, SLOW, threads=1, stream=cw.Stream())
    twice(target, source, 64, threads=64, stream=cw.Stream())
    same(target, np.full(64, 6, np.float32))


def test_a_deferred_result_may_be_evaluated_on_any_thread_and_stream(device):
    with cw.Stream():
        first, second = (cw.asarray([1.0, 2.0]) * factor for factor in (3, 4))
    assert on_another_thread(first.numpy).tolist() == [3, 6]
    assert second.eval(stream=cw.Stream()) is second
    assert second.tolist() == [4, 8]


@pytest.mark.parametrize(
    "wait", [cw.synchronize, lambda: cw.Stream.current().synchronize(), lambda: cw.Event().record()]
)
def test_a_wait_evaluates_the_results_that_are_held(device, wait):
    cw.synchronize()
    array = cw.asarray([1.0, 2.0])
    with counts(launches=1):
        held = array * 3 + 1
        array * 5
        wait()
    with counts(launches=0):
        assert held.tolist() == [4, 7]


def test_events_order_and_time_work(device):
    start, end, other = cw.Event(), cw.Event(), cw.Stream()
    out, slow_fill = cw.empty(1, cw.float32), kernel("slow_fill")
    assert start.done()
    start.record()
    slow_fill(out, 1, 1, SLOW, threads=1)
    end.record()
    other.wait(end)
    other.synchronize()
    assert end.done()
    assert end.seconds_since(start) > 0


def test_an_adopted_stream_takes_work(device):
    if device.kind == "cpu":
        assert cw.Stream().native_handle == 0
        return
    owner = cw.Stream()
    with cw.Stream.adopt(owner.native_handle) as adopted:
        assert adopted.native_handle == owner.native_handle != 0
        assert (cw.asarray([1.0, 2.0]) * 3).tolist() == [3, 6]
