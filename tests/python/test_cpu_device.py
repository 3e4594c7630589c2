"""What only the CPU device does."""

import cutwater as cw


def test_what_kernels_print_can_be_collected(cpu, capfd):
    say = cw.compile('__global__ void say(int n) { printf("%d.%d ", n, threadIdx.x); }').kernel("say")
    with cw.KernelOutput() as output:
        say(1, grid=1, block=2)
    assert output.text == "1.0 1.1 "
    say(2, grid=1, block=1)
    cw.synchronize()
    assert (output.text, capfd.readouterr().out) == ("1.0 1.1 ", "2.0 ")
