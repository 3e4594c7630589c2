"""What only the CPU device does."""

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
