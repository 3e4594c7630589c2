"""`cuda`, `cupyx` and `testing`, as programs written for CuPy use them."""

import threading

import numpy as np
import pytest

import cutwater as cw
from cutwater import cuda, cupyx
from cutwater.cuda import runtime

from expect import numbered, refused, same


def test_a_stream_is_current_in_its_block_and_after_use(device):
    stream = cuda.Stream(non_blocking=True)
    with stream as entered:
        assert entered is stream
        assert cuda.get_current_stream() == stream
    assert cuda.get_current_stream() == cuda.Stream.null != stream
    stream.use()
    try:
        assert cuda.get_current_stream().ptr == stream.ptr
    finally:
        cuda.Stream.null.use()
    assert stream.device_id == cuda.get_device_id() == runtime.getDevice() == device.id


def test_events_time_and_order_work(device):
    host, x = numbered((8,))
    first, second, calls = cuda.Stream(), cuda.Stream(), []
    start = first.record()
    with first:
        x += 1
        (end := cuda.Event()).record()
    second.wait_event(end)
    second.launch_host_func(calls.append, "function")
    second.add_callback(lambda *given: calls.append(given), "callback")
    second.synchronize()
    assert end.done
    assert calls == ["function", (second, 0, "callback")]
    assert cuda.get_elapsed_time(start, end) == pytest.approx(1000 * end.seconds_since(start))
    same(x, host + 1)


def test_a_stream_is_done_exactly_when_its_work_has_ended(device):
    stream, follower, release = cuda.Stream(), cuda.Stream(), threading.Event()
    assert stream.done
    stream.launch_host_func(release.wait, 60)
    follower.wait_event(stream.record())
    try:
        assert (stream.done, follower.done) == (False, False)
    finally:
        release.set()
    follower.synchronize()
    stream.synchronize()
    assert all(stream.done and follower.done for _ in range(1000))


def test_a_capture_runs_only_when_launched(device):
    host, x = numbered((8,))
    with cuda.Stream() as stream:
        stream.begin_capture()
        x += 1
        assert stream.is_capturing()
        graph = stream.end_capture()
        same(x, host)
        graph.launch()
        graph.launch(stream)
    same(x, host + 2)
    with refused(cw.CaptureError, "begin_capture"):
        stream.end_capture()


def test_the_pool_counts_and_limits(device):
    pool = cw.get_default_memory_pool()
    before = pool.used_bytes()
    pointer = cuda.alloc(1 << 20)
    cw.ndarray(4, cw.int32, pointer).fill(1)
    cuda.Stream.null.synchronize()
    assert pool.total_bytes() >= pool.used_bytes() >= before + (1 << 20)
    del pointer
    pool.free_all_blocks()
    assert pool.used_bytes() <= before
    pool.set_limit(size=pool.total_bytes() + (1 << 20))
    try:
        with pytest.raises(cuda.memory.OutOfMemoryError):
            cw.ones(1 << 30, cw.uint8).get()
    finally:
        pool.set_limit(0)
    assert pool.get_limit() == 0


def test_alloc_calls_the_allocator(device):
    with cuda.using_allocator(cuda.MemoryPool(cuda.malloc_managed).malloc):
        assert isinstance(cuda.alloc(16).mem, cuda.ManagedMemory)
    assert isinstance(cuda.alloc(16).mem, cuda.Memory)


def test_an_array_over_an_address(device):
    host, x = numbered((6,))
    memory = cuda.UnownedMemory(x.data.ptr, x.nbytes, x)
    same(cw.ndarray((2, 2), x.dtype, cuda.MemoryPointer(memory, 8)), host[2:].reshape(2, 2))
    with refused(ValueError):
        cw.ndarray(7, x.dtype, cuda.MemoryPointer(memory, 0))


def test_pinned_memory_is_numpys_to_use(device):
    host, x = numbered((2, 3))
    buffer = np.frombuffer(cuda.alloc_pinned_memory(host.nbytes), host.dtype, host.size).reshape(2, 3)
    same(x.get(out=buffer), host)
    zeros = cupyx.zeros_like_pinned(x.T)
    same(zeros, np.zeros_like(host.T))
    assert (zeros.flags.f_contiguous, cupyx.empty_pinned(3).dtype) == (True, np.float64)


def test_the_runtime_copies_between_addresses(device):
    host, x = numbered((4,))
    y, back, scratch = cw.zeros_like(x), np.zeros_like(host), runtime.malloc(16)
    runtime.memcpy(scratch, x.data.ptr, 16, runtime.memcpyDeviceToDevice)
    runtime.memset(scratch, 0, 4)
    runtime.memcpy(back.ctypes.data, scratch, 16, runtime.memcpyDeviceToHost)
    runtime.free(scratch)
    runtime.memcpyAsync(y.data.ptr, back.ctypes.data, 12, runtime.memcpyHostToDevice, 0)
    same(y, np.int32([0, 2, 3, 0]))
    with refused(ValueError, "malloc"):
        runtime.free(scratch)


def test_the_runtime_describes_the_device(device, capsys):
    properties = runtime.getDeviceProperties(device.id)
    assert f"{properties['major']}{properties['minor']}" == cuda.Device().compute_capability
    assert properties["multiProcessorCount"] == device.multiprocessors
    assert 0 < runtime.memGetInfo()[0] <= runtime.memGetInfo()[1] == properties["totalGlobalMem"]
    assert runtime.deviceGetAttribute(runtime.cudaDevAttrWarpSize, device.id) == 32
    assert runtime.deviceGetAttribute(16, device.id) == device.multiprocessors
    assert runtime.getDeviceCount() >= 1
    assert runtime.runtimeGetVersion() >= 12000
    cw.show_config()
    assert properties["name"].decode() in capsys.readouterr().out


def test_scatters_and_rsqrt(device):
    at, values = np.array([0, 2, 0]), np.array([4.0, -1.0, 16.0])
    for scatter, ufunc in [
        (cupyx.scatter_add, np.add),
        (cupyx.scatter_max, np.maximum),
        (cupyx.scatter_min, np.minimum),
    ]:
        x, expected = cw.ones(3), np.ones(3)
        scatter(x, cw.asarray(at), cw.asarray(values))
        ufunc.at(expected, at, values)
        same(x, expected)
    same(cupyx.rsqrt(cw.asarray([4.0, 16.0])), [0.5, 0.25])


def test_a_benchmark_computes_each_result(device):
    _, x = numbered((8,))
    timed = cupyx.profiler.time_range("timed")(cw.negative)
    before = cw.stats().launches
    with cupyx.profiler.profile():
        times = cupyx.profiler.benchmark(timed, (x,), n_repeat=3, n_warmup=1, name="negative")
    assert cw.stats().launches == before + 4
    assert (times.cpu_times.shape, times.gpu_times.shape) == ((3,), (1, 3))
    assert str(times).startswith("negative")


@pytest.mark.parametrize(
    "name", ["allclose", "array_equal", "array_almost_equal", "array_almost_equal_nulp", "array_max_ulp"]
)
def test_assertions_take_arrays_from_anywhere(device, name):
    host, x = numbered((3,), "float64")
    check = getattr(cw.testing, f"assert_{name}")
    check(x, host)
    with pytest.raises(AssertionError):
        check(x, x + 1)


def test_assertions_of_order_lists_and_strides(device):
    host, x = numbered((2, 2), "float64")
    cw.testing.assert_array_less(x, host + 1)
    cw.testing.assert_array_list_equal([x, x], [host, host])
    with pytest.raises(AssertionError, match="lengths"):
        cw.testing.assert_array_list_equal([x], [host, host])
    with pytest.raises(AssertionError, match="strides"):
        cw.testing.assert_array_equal(x, np.asfortranarray(host), strides_check=True)
