"""What only the CPU device does."""

import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest

import cutwater as cw

from processes import needs_linux, output_of_code


def test_what_kernels_print_can_be_collected(cpu, capfd):
    say = cw.compile('__global__ void say(int n) { printf("%d.%d ", n, threadIdx.x); }').kernel("say")
    with cw.KernelOutput() as output:
        say(1, grid=1, block=2)
    assert output.text == "1.0 1.1 "
    say(2, grid=1, block=1)
    cw.synchronize()
    assert (output.text, capfd.readouterr().out) == ("1.0 1.1 ", "2.0 ")


def test_an_interrupt_stops_an_endless_kernel_and_the_device_goes_on():
    printed = output_of_code(
        """
        import signal, threading
        flag = cw.zeros(1, dtype=cw.int32)
        spin = cw.compile("__global__ void spin(volatile int* flag) { while (!*flag) {} }").kernel("spin")
        spin(flag, grid=300, block=64)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            cw.synchronize()
        except KeyboardInterrupt:
            print((flag + 7).item())
        """,
        device="cpu",
    )
    assert printed == "7"


@needs_linux("/proc")
def test_a_hundred_thousand_tiny_arrays_take_little_address_space():
    printed = output_of_code(
        """
        def mapped():
            with open("/proc/self/statm") as pages:
                return int(pages.read().split()[0]) * resource.getpagesize()
        import resource
        first = cw.asarray([7.0, 8.0])
        assert first[0].item() == 7
        before = mapped()
        kept = [cw.empty(3) for _ in range(100_000)]
        print((mapped() - before) // len(kept), first.tolist())
        del kept
        cw.memory_pool().trim()
        print(cw.stats().bytes_reserved)
        """,
        device="cpu",
    )
    each, rest = printed.split(maxsplit=1)
    assert (int(each) < 5000, rest) == (True, "[7.0, 8.0]\n512")


LIMIT = """
import resource
import numpy as np
def limit_addresses(megabytes):
    with open("/proc/self/statm") as pages:
        mapped = int(pages.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + (megabytes << 20), resource.RLIM_INFINITY))
"""


@pytest.mark.parametrize(
    "make", ["cw.ones(3)", "(x + 1).eval()", "x + 1", "cw.asarray([1.0])", "cw.empty(1 << 20)"]
)
@needs_linux("ulimit")
def test_running_out_of_addresses_names_the_limit_and_the_program_goes_on(make):
    printed = output_of_code(
        LIMIT
        + f"""
x = cw.asarray([1.0, 2.0])
(x + 1).tolist()
limit_addresses(40)
for _ in range(2):  # The second round's arrays are alive at exit.
    kept = []
    assert (x + 1).tolist() == [2, 3]
    try:
        while True:
            kept.append({make})
    except cw.OutOfMemoryError as error:
        assert "ulimit -v" in str(error), error
        print("refused")
    except MemoryError:  # Python's own list was the first to meet the limit.
        print("refused")
""",
        device="cpu",
    )
    assert printed.split() == ["refused"] * 2


@needs_linux("ulimit")
def test_a_compile_without_addresses_is_an_error_that_names_the_limit(tmp_path):
    printed = output_of_code(
        LIMIT
        + """
limit_addresses(50)
try:
    cw.compile("__global__ void k() {}")
except cw.OutOfMemoryError as error:
    print(error)
""",
        device="cpu",
        CUTWATER_CACHE_DIR=tmp_path,
    )
    assert "ulimit -v" in printed


# It never returns for a negative number.
ENDLESS = "double f(double a) { volatile double b = a; while (b < 0) {} return b; }"


@pytest.fixture
def time_limit(cpu):
    before = cw.settings().time_limit
    yield lambda seconds: cw.configure(time_limit=seconds)
    cw.configure(time_limit=before)


@contextmanager
def interrupted_soon():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        yield
    signal.signal(signal.SIGINT, before)


def fault_kind(read):
    with pytest.raises(cw.KernelFault) as fault:
        read()
    return fault.value.kind


def test_the_time_limit_stops_an_element_function_and_no_other_array_kernel(time_limit):
    endless, values = cw.elementwise(ENDLESS), np.ones(1 << 18)
    values[-1] = -1
    x = cw.asarray(values)
    time_limit(0.2)
    total = endless(x).sum()
    assert fault_kind(total.item) == fault_kind(total.item) == "time_limit"
    time_limit(1e-9)
    assert x.sum().item() == values.sum()  # The stopped reduction's blocks have left no count behind.


def test_what_an_interrupted_kernel_was_writing_is_never_read_as_a_result(cpu):
    endless, x = cw.elementwise(ENDLESS), cw.asarray([[1.0, -2.0], [3.0, 4.0]])
    lost = endless(x).eval()
    unrelated = (x * 2).eval()
    with interrupted_soon():
        lost.numpy()
    cw.synchronize()
    assert unrelated.tolist() == [[2, -4], [6, 8]]

    def updated_in_place():
        lost[0] += 1
        return lost

    def copied_to_pinned_memory():
        pinned = cw.empty_pinned((2, 2))
        pinned[...] = lost
        cw.synchronize()

    read = cw.compile("__global__ void k(double* a) { a[0] += a[1]; }").kernel("k")
    uses = [
        lost.tolist,
        (lost + 1).sum().item,
        lost.copy().tolist,
        cw.sort(lost).tolist,
        (lost @ x).tolist,
        lambda: cw.fft.fft(lost).tolist(),
        lambda: cw.linalg.inv(lost).tolist(),
        lambda: lost.to_device("cpu:1").tolist(),
        lambda: updated_in_place().tolist(),
        lambda: (read(lost, threads=1), cw.synchronize()),
        copied_to_pinned_memory,
    ]
    assert [fault_kind(use) for use in uses] == ["interrupted"] * len(uses)
    lost[0] = x[1]
    assert fault_kind(lost.tolist) == "interrupted"
    lost[1] = x[0] + 1
    assert lost.tolist() == [[3, 4], [2, -1]]


def test_the_memory_of_an_interrupted_result_serves_its_next_owner(cpu):
    lost = cw.elementwise(ENDLESS)(cw.full(777, -1.0)).eval()
    with interrupted_soon():
        cw.synchronize()
    assert fault_kind(lambda array=lost: np.from_dlpack(array)) == "interrupted"
    lost = cw.elementwise(ENDLESS)(cw.full(777, -1.0)).eval()
    with interrupted_soon():
        cw.synchronize()
    del lost
    fresh = [cw.empty(777) for _ in range(4)]
    for array in fresh:
        array[:2] = 5
    assert [array[:2].tolist() for array in fresh] == [[5, 5]] * 4


def test_an_interrupt_stops_a_long_kernel_of_the_librarys(cpu):
    row = cw.arange(1 << 20, dtype=cw.float32).eval()
    total = cw.sin(row[:, None] * row).sum(axis=1).eval()  # Hours of work.
    with interrupted_soon():
        cw.synchronize()
    assert row[5].item() == 5
    assert fault_kind(total.tolist) == "interrupted"


def test_an_interrupt_loses_nothing_of_short_kernels(cpu):
    x, gate = cw.zeros(4).eval(), threading.Event()
    cw.Stream.current().call(gate.wait)
    for _ in range(20):
        x += 1
        x.eval()
    with interrupted_soon():
        cw.synchronize()
    gate.set()
    assert x.tolist() == [20] * 4


@pytest.mark.parametrize("name", ["é.cu", "日本 語.cu", "100%s.cu"])
def test_a_fault_names_the_file_as_it_was_written(cpu, name):
    module = cw.compile("__global__ void k(double* o) { o[100] = 1; }", name=name)
    for each in (module, cw.load(module.ptx())):
        each.kernel("k")(cw.zeros(1), grid=1, block=1)
        with pytest.raises(cw.KernelFault, match=f"{name}:1") as fault:
            cw.synchronize()
        assert fault.value.file == name
