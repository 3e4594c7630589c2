"""What only the CPU device does."""

import pytest

import cutwater as cw

from processes import output_of_code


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
        import signal
        flag = cw.zeros(1, dtype=cw.int32)
        spin = cw.compile("__global__ void spin(volatile int* flag) { while (!*flag) {} }").kernel("spin")
        spin(flag, grid=300, block=64)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            cw.synchronize()
        except KeyboardInterrupt:
            print((flag + 7).item())
        """,
        device="cpu",
    )
    assert printed == "7"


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
