"""Capture and replay."""

import ctypes
import gc
import threading

import numpy as np
import pytest

import cutwater as cw

from expect import counts, free_garbage, numbered, refused, same
from kernels import kernel

COUNTER = """
__device__ int counter;
extern "C" __global__ void count() { ++counter; }
template <int by> __global__ void add() { counter += by; }
"""


def floats(*values):
    return np.array(values, np.float32)


def test_a_capture_runs_nothing_and_a_replay_sees_new_contents(device):
    x, doubled = cw.asarray(floats(1, 2)), cw.zeros(2, cw.float32)
    with counts(launches=0), cw.capture() as graph:
        kernel("twice")(doubled, x, 2, threads=2)
        y = doubled + 1
    same(doubled, floats(0, 0))
    assert (graph.kernels, graph.device) == (2, device)
    for values in (floats(1, 2), floats(5, 7)):
        x[...] = cw.asarray(values)
        x.numpy()
        with counts(launches=2, compiles=0):
            graph.replay()
        same(y, 2 * values + 1)


def test_a_replay_renews_every_result_that_is_held(device):
    host, x = numbered((3,))
    with cw.capture() as graph:
        consumed = x + 1
        last = consumed * 2
        assigned = x + 10
        x[...] = assigned
    for _ in range(2):
        graph.replay()
        same(last, (host + 1) * 2)
        same(consumed, host + 1)
        host += 10
        same(assigned, host)
        same(x, host)


def test_a_replay_renews_a_held_result_that_was_fused_into_another(device):
    x = cw.zeros(2, cw.int32)
    with cw.capture() as graph:
        fused = x + 1
        last = (fused * 2).eval()
    x[...] = 4
    graph.replay()
    assert (fused.tolist(), last.tolist()) == ([5, 5], [10, 10])


def test_a_value_deferred_before_the_capture_is_an_input_of_the_graph(device):
    host, base = numbered((3,))
    with cw.Stream():
        x = base + 1
        source = base + 2
    consumer = x * source
    copied = cw.zeros(3, cw.int32)
    with cw.capture() as graph:
        y = x * 2
        copied[...] = source
    base[...] = 0
    x[1] = source[1] = 100
    graph.replay()
    same(y, np.array([4, 200, 8], np.int32))
    same(copied, np.array([3, 100, 5], np.int32))
    same(consumer, (host + 1) * (host + 2))


def test_a_replay_is_a_write_for_deferred_readers_and_other_streams(device):
    x, out = cw.zeros(2, cw.float32), cw.zeros(2, cw.float32)
    with cw.capture() as graph:
        kernel("slow_fill")(out, 3, 2, 200_000, threads=2)
        x += out
    before = x + 1
    graph.replay(cw.Stream())
    graph.replay(cw.Stream())
    same(x, floats(6, 6))
    same(before, floats(1, 1))


def test_a_graph_owns_its_uploads_temporaries_and_modules(device):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    expected = (values.T + 1).ravel()
    out = cw.zeros(6, cw.float32)
    copy = "__global__ void copy(float* to, const float* from) { to[threadIdx.x] = from[threadIdx.x]; }"
    cw.synchronize()
    with counts(bytes_in_use=0):
        with cw.capture() as graph:
            cw.compile(copy).kernel("copy")(out, cw.asarray(values).T + 1, threads=6)
        values[...] = -1
        later = [cw.full(6, 9, cw.float32) for _ in range(8)]
        graph.replay()
        del graph
        same(out, expected)
        assert all(array.tolist() == [9] * 6 for array in later)
        del later


def test_a_long_loop_takes_the_memory_of_one_step(device):
    host, x = numbered((1000,))
    free_garbage()
    before = cw.stats().bytes_in_use
    with cw.capture() as graph:
        y = x
        for _ in range(40):
            y = (y[::-1] + 1).eval()
    assert cw.stats().bytes_in_use - before == 2 * x.nbytes
    for _ in range(2):
        graph.replay()
        same(y, host + 40)


def test_an_array_made_empty_in_a_capture_can_be_filled_between_replays(device):
    host, x = numbered((4,))
    with cw.capture() as graph:
        first = ((x + 1).eval() * 2).eval()
        offsets = cw.empty(4, cw.int32)
        y = first + offsets
    offsets[...] = 100
    graph.replay()
    same(y, (host + 1) * 2 + 100)


def test_split_reductions_replay_beside_ordinary_ones(device):
    x = cw.ones(300_000, cw.int32)
    with cw.capture() as graph:
        total = x.sum()
    for value in (1, 2):
        x[...] = value
        graph.replay(cw.Stream())
        assert (int(x.sum()), int(total)) == (300_000 * value,) * 2


def test_work_on_any_stream_is_recorded_in_the_order_of_its_lines(device):
    x, y = cw.zeros(2, cw.float32), cw.zeros(2, cw.float32)
    first, second, event = cw.Stream(), cw.Stream(), cw.Event()
    with cw.capture(first) as graph:
        assert cw.Stream.current() == first
        kernel("fill")(x, 4, 2, threads=2, stream=first)
        event.record()
        second.wait(event)
        with second:
            y[...] = x + 1
    same(y, floats(0, 0))
    graph.replay()
    same(y, floats(5, 5))
    with refused(cw.CaptureError, "recorded in a capture"):
        event.synchronize()
    event.record()
    event.synchronize()


def test_another_thread_goes_on_as_before(device):
    host, x = numbered((3,))
    seen = []

    def work():
        with device:
            seen.append((x * 3).numpy())
            cw.synchronize()

    with cw.capture() as graph:
        y = x + 1
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    same(seen[0], host * 3)
    graph.replay()
    assert graph.kernels == 1
    same(y, host + 1)


def test_copies_with_pinned_memory_are_replayed(device):
    source, result = cw.empty_pinned(3, cw.float32), cw.empty_pinned(3, cw.float32)
    x = cw.empty(3, cw.float32)
    with cw.capture() as graph:
        x[...] = source
        result[...] = x + 1
    for value in (1, 2):
        source.host_view()[...] = value
        graph.replay()
        same(result.host_view(), np.full(3, value + 1, np.float32))


UNCAPTURABLE = {
    "download": lambda x, graph: x.numpy(),
    "number": lambda x, graph: bool(x[0] > 0),
    "device wait": lambda x, graph: cw.synchronize(),
    "stream wait": lambda x, graph: cw.Stream().synchronize(),
    "callback": lambda x, graph: cw.Stream.current().call(print),
    "capture": lambda x, graph: cw.capture().__enter__(),
    "replay": lambda x, graph: graph.replay(),
    "host view": lambda x, graph: cw.empty_pinned(1).host_view(),
    "other device": lambda x, graph: x.to_device("cpu:1"),
    "benchmark": lambda x, graph: cw.benchmark(print),
    "profile": lambda x, graph: cw.profile().__enter__(),
}


@pytest.mark.parametrize("action", UNCAPTURABLE)
def test_what_cannot_be_captured_is_refused_and_the_capture_goes_on(device, action):
    host, x = numbered((3,))
    with cw.capture() as empty:
        pass
    with cw.capture() as graph:
        x += 1
        with refused(cw.CaptureError, "captur"):
            UNCAPTURABLE[action](x, empty)
        x += 1
    empty.replay()
    graph.replay()
    same(x, host + 2)


def test_a_failed_capture_leaves_the_stream_usable_and_its_results_refused(device):
    host, x = numbered((3,))
    with refused(cw.CaptureError, "download"), cw.capture() as graph:
        x += 1
        y = (x + 1).eval()
        z = y * 2
        y.numpy()
    cw.synchronize()
    same(x + 1, host + 1)
    for use in (graph.replay, y.numpy, z.numpy):
        with refused(cw.CaptureError, "capture failed"):
            use()


def test_a_result_has_no_values_before_the_first_replay(device):
    host, x = numbered((3,))
    with cw.capture() as graph:
        y = x + 1
        with refused(cw.CaptureError, "still being captured"):
            graph.replay()
    with cw.capture() as second:
        z = y * 2
    for use in (y.numpy, lambda: y + 1, second.replay):
        with refused(cw.CaptureError, "Replay the graph first"):
            use()
    graph.replay()
    second.replay()
    same(z, (host + 1) * 2)


def test_a_replay_writes_a_symbol_that_is_taken_later(device):
    module = cw.compile(COUNTER)
    with cw.capture() as graph:
        module.kernel("count")(threads=1)
    counter = module.symbol("counter", cw.int32)
    before = counter + 10
    graph.replay(cw.Stream())
    assert (int(counter), int(before)) == (1, 10)
    with refused(cw.LoadError, "graphs"):
        module.kernel("add<2>")
    module.close()
    with refused(cw.ClosedError, "closed"):
        graph.replay()


def test_a_template_is_instantiated_in_a_capture_at_once(device):
    module = cw.compile(COUNTER)
    module.kernel("count")(threads=1)
    with cw.capture() as graph:
        module.kernel("add<2>")(threads=1)
    graph.replay()
    graph.replay()
    assert int(module.symbol("counter", cw.int32)) == 5


def test_a_module_that_is_closed_in_a_capture_fails_it(device):
    with refused(cw.ClosedError, "captured"), cw.capture(), cw.compile(COUNTER) as module:
        module.kernel("count")(threads=1)
    assert int(cw.ones(2).sum()) == 2


def test_a_graph_stays_on_its_device(device):
    with cw.capture() as graph:
        pass
    with refused(ValueError, "cpu:1"):
        graph.replay(cw.Stream("cpu:1"))


@pytest.fixture
def driver(device):
    """Calls a function of the driver, with pointers for arguments."""
    if device.kind != "cuda":
        pytest.skip("only a GPU has native streams")
    library = ctypes.CDLL("libcuda.so.1")

    def call(name, *arguments):
        lowered = [ctypes.c_void_p(each) if isinstance(each, int) else each for each in arguments]
        assert getattr(library, name)(*lowered) == 0, name

    return call


def test_other_codes_work_on_the_native_handle_is_captured(driver):
    x = cw.zeros(3, cw.int32)
    with cw.capture() as graph:
        with x.write_access() as pointer:
            driver("cuMemsetD32Async", pointer, 7, 3, cw.Stream.current().native_handle)
        x += 1
    assert x.tolist() == [0, 0, 0]
    graph.replay()
    assert x.tolist() == [8, 8, 8]


def test_a_capture_that_a_streams_owner_began_is_noticed(driver):
    theirs = cw.Stream()
    handle, graph, executable = theirs.native_handle, ctypes.c_void_p(), ctypes.c_void_p()
    with cw.Stream.adopt(theirs):
        host, base = numbered((1000,))
        x = base + 1
        out = cw.zeros(1000, cw.int32)
        gc.collect()  # Other libraries' finalizers may make calls that a global capture forbids.
        driver("cuStreamBeginCapture_v2", handle, 0)
        try:
            out[...] = (x * 3)[::-1] + x.max()
            with cw.fuse():
                y = out * 2 + 1
            with refused(cw.CaptureError, "download"):
                out.numpy()
        finally:
            driver("cuStreamEndCapture", handle, ctypes.byref(graph))
        driver("cuGraphInstantiateWithFlags", ctypes.byref(executable), graph, 0)
        driver("cuGraphDestroy", graph)

        same(x, host + 1)
        later = [cw.full(1000, 9, cw.int32) for _ in range(4)]
        x += 1
        driver("cuGraphLaunch", executable, handle)
        same(y, (((host + 2) * 3)[::-1] + 1002) * 2 + 1)
        assert all(array.tolist() == [9] * 1000 for array in later)
        driver("cuGraphExecDestroy", executable)


def test_a_write_to_an_array_that_is_dropped_in_the_capture_reaches_the_next_replay(device):
    count = cw.zeros(3)
    with cw.capture() as graph:
        count += 1
        doubled = count * 2
        del count
    for replays in (1, 2, 3):
        graph.replay()
        assert doubled.tolist() == [2 * replays] * 3
