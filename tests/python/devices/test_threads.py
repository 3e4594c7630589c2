"""The GIL, signals, forks and exit."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import cutwater as cw

from expect import same
from kernels import SOURCE, kernel
from processes import needs_linux, not_under_sanitizer, output_of_code

pytestmark = pytest.mark.usefixtures("device")


@contextmanager
def another_thread_runs():
    """Fails unless the block gives up the GIL by itself: the interpreter is told never to take it away."""
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        assert not ran
        yield ran
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def wait_for_event(_):
    event = cw.Event()
    event.record()
    event.synchronize()


@not_under_sanitizer
@pytest.mark.parametrize(
    "wait",
    [
        cw.Array.numpy,
        float,
        wait_for_event,
        lambda _: cw.synchronize(),
        lambda _: cw.Stream.current().synchronize(),
    ],
)
def test_other_threads_run_during_a_wait(wait):
    out, slow_fill = cw.asarray([0], cw.float32), kernel("slow_fill")
    with another_thread_runs() as ran:
        for steps in (10**4, 10**5, 10**6, 10**7, 10**8):  # Until the wait outlasts the thread's waking up.
            slow_fill(out, 1, 1, steps, threads=1)
            wait(out)
            if ran:
                break


def test_other_threads_run_during_a_compile():
    source = f"{SOURCE}\n// {np.random.default_rng().integers(2**62)} is in no cache."
    with another_thread_runs():
        cw.compile(source)


def test_threads_share_arrays_and_evaluate_each_result_once(device):
    host = np.arange(1000.0)
    shared = [cw.asarray(host) * step for step in range(20)]

    def work(number):
        with cw.Stream(device):
            return [(array + number).numpy() for array in shared]

    with ThreadPoolExecutor(4) as pool:
        for number, results in enumerate(pool.map(work, range(4))):
            same(np.array(results), np.outer(range(20), host) + number)


@not_under_sanitizer
def test_a_signal_interrupts_a_wait_that_would_not_end(device):
    printed = output_of_code(
        f"""
        import os, signal, threading
        out = cw.empty(1, cw.float32)
        cw.compile({SOURCE!r}).kernel("slow_fill")(out, 1, 1, 2**62, threads=1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            cw.synchronize()
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        os._exit(0)
        """,
        device=device,
    )
    assert printed == "interrupted"


@not_under_sanitizer
def test_a_signal_interrupts_each_kind_of_wait_and_the_work_goes_on(device):
    printed = output_of_code(
        f"""
        import signal, threading
        module, stream, start, end = cw.compile({SOURCE!r}), cw.Stream.current(), cw.Event(), cw.Event()
        fill, pinned = module.kernel("fill"), cw.empty_pinned(1, cw.float32)
        out, dropped = cw.asarray([0], cw.float32), cw.asarray([0], cw.float32)
        cw.memory_pool().trim()
        go = threading.Event()
        start.record()
        stream.call(go.wait)
        for target in out, pinned, dropped:
            fill(target, 3, 1, threads=1)
        del target, dropped
        end.record()

        signal.signal(signal.SIGINT, signal.default_int_handler)
        for wait in (
            out.numpy, out.item, cw.synchronize, stream.synchronize, end.synchronize, pinned.host_view,
            lambda: end.seconds_since(start), module.close, cw.memory_pool().trim, cw.profile().__enter__,
        ):
            try:
                threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
                wait()
            except KeyboardInterrupt:
                continue
            print(wait, "did not wait")
        go.set()
        fill(pinned, 4, 1, threads=1)
        print(out.item(), pinned.item())
        """,
        device=device,
    )
    assert printed == "3.0 4.0"


@not_under_sanitizer
def test_a_drop_does_not_hold_up_the_callback_that_a_full_queue_waits_for(device):
    printed = output_of_code(
        f"""
        import threading, time
        fill, out = cw.compile({SOURCE!r}).kernel("fill"), cw.asarray([0], cw.float32)
        owned, go = cw.Stream(), threading.Event()

        def own_things():
            return [cw.empty(4), out + 1, cw.Stream()]

        def shared_things():
            adopted = cw.Stream.adopt(owned.native_handle) if owned.native_handle else None
            return [cw.zeros(4).__dlpack__(), adopted]

        own, shared, for_callback = own_things(), shared_things(), own_things() + shared_things()
        fill(out, 0, 1, threads=1)
        cw.Stream.current().call(lambda: (go.wait(), for_callback.clear()))

        def drop():
            time.sleep(0.2)
            own.clear()
            threading.Timer(0.2, go.set).start()
            shared.clear()  # It waits for the device, so it must let the timer and the callback run.

        threading.Thread(target=drop).start()
        for step in range(3000):
            fill(out, step, 1, threads=1)
        print(out.item())
        """,
        device=device,
    )
    assert printed == "2999.0"


@pytest.mark.parametrize(
    "work",
    [
        "cw.synchronize()",
        "(array + 1).numpy()",
        "slow_fill(array, 1, 1, 10000, threads=1); array.numpy()",
        "cw.asarray(np.ones((300, 300)).T)",
    ],
)
def test_exit_is_silent_with_live_objects_and_daemon_threads(device, work):
    printed = output_of_code(
        f"""
        import threading
        import numpy as np

        module, stream, event = cw.compile({SOURCE!r}), cw.Stream().__enter__(), cw.Event()
        slow_fill, array = module.kernel("slow_fill"), cw.asarray(np.ones(1000, np.float32))
        deferred, started = array * 2, threading.Semaphore(0)
        with array.write_access() as address:
            borrowed = cw.borrow(address, 1000, cw.float32, owner=array, release=lambda: None)

        def loop():
            with cw.Stream():
                while True:
                    {work}
                    started.release()

        for _ in range(3):
            threading.Thread(target=loop, daemon=True).start()
        for _ in range(20):
            started.acquire()
        """,
        device=device,
    )
    assert printed == ""


@not_under_sanitizer
@needs_linux("fork")
def test_a_child_forked_after_the_import_uses_the_device(device):
    printed = output_of_code(
        """
        import os
        if os.fork() == 0:
            print((cw.asarray([1.0, 2.0]) * 3).tolist())
        else:
            print(os.wait()[1])
        """,
        device=device,
    )
    assert printed.splitlines() == ["[3.0, 6.0]", "0"]


@not_under_sanitizer
@pytest.mark.parametrize("earlier", ["pass", "fill(out, 2, 1, threads=1); out.item()"])
@needs_linux("fork")
def test_a_child_forked_after_a_compile_or_a_launch_has_the_cpu_device_and_no_gpu(device, earlier):
    printed = output_of_code(
        f"""
        import os, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, about threads.
        fill, out = cw.compile({SOURCE!r}).kernel("fill"), cw.empty(1, cw.float32)
        {earlier}
        is_child = os.fork() == 0
        if not is_child:
            assert os.wait()[1] == 0
        try:
            fill(out, 5, 1, threads=1)
            print(out.item())
        except cw.DeviceError as error:
            print("spawn" in str(error))
        if is_child:
            with cw.Device("cpu"):
                print((cw.asarray([1.0, 2.0]) * 3).tolist())
        """,
        device=device,
    )
    assert printed.splitlines() == ["5.0" if device.kind == "cpu" else "True", "[3.0, 6.0]", "5.0"]


@pytest.mark.parametrize(
    "update",
    [
        "a += 1",
        "cw.add(a, 1, out=a)",
        "np.add(a, 1, out=a)",
        "np.add(a, np.int64(1), out=a, dtype='int32')",
        "np.add.at(a, both, 1)",
        "cw.scatter_add(a, both, 1)",
        "a @= step",
    ],
)
def test_updates_from_several_threads_all_count(device, update):
    a, both, step = cw.asarray([0, 1], "int16"), cw.asarray([0, 1]), cw.asarray([[1, 0], [1, 1]], "int16")
    code = compile(update, "update", "exec")

    def work(_):
        with cw.Stream(device):
            for _ in range(300):
                exec(code, {"cw": cw, "np": np, "a": a, "both": both, "step": step})

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert a[0].item() == 1200
