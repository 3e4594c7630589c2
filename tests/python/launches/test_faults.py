"""No fault, bad index or callback goes unheard, and nothing half written passes for a result."""

import textwrap

import numpy as np
import pytest

import cutwater as cw

from expect import numbered, refused, same
from kernels import SOURCE, kernel
from processes import not_under_sanitizer, run

ADD = """__global__ void add(int* a, int* b, int* out, int n) {
  if (blockIdx.x < n) out[blockIdx.x] = a[blockIdx.x % 4] + b[blockIdx.x % 4];
}"""


def errors_at_exit(code, device):
    prelude = f"import cutwater as cw\nmodule = cw.compile({SOURCE!r})\n"
    result = run("-c", prelude + textwrap.dedent(code), device=device.kind)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def test_a_faulted_kernels_output_raises_until_it_is_written_and_its_inputs_do_not(cpu):
    (host, a), (_, b), out = numbered((4,)), numbered((4,)), cw.zeros(4, cw.int32)
    add = cw.compile(ADD).kernel("add")
    add(a, b, out, 5, grid=5, block=1)
    for read in (cw.synchronize, out.numpy, out.numpy, out[1].item, (out * 2).sum().item, out.copy().tolist):
        with refused(cw.KernelFault, "`out`"):
            read()
    same(a + b, 2 * host)
    out[:2] = 0
    with refused(cw.KernelFault, "`out`"):
        out.numpy()
    add(a, b, out, 4, grid=5, block=1)
    same(out, 2 * host)


@pytest.mark.parametrize("rewrite", ["on the device", "on the host"])
def test_pinned_memory_that_a_faulted_kernel_wrote_raises_too(cpu, rewrite):
    pinned = cw.empty_pinned(4, cw.int32)
    view = pinned.host_view()
    view[...] = 0
    kernel("poke")(pinned, 4, threads=1)
    for _ in range(3):
        with refused(cw.KernelFault):
            pinned.host_view()
    (pinned if rewrite == "on the device" else view)[...] = 7
    assert pinned.host_view().tolist() == [7] * 4


def test_a_call_on_shared_memory_raises_its_own_fault(cpu):
    host = np.zeros(4, np.int32)
    shared, poke = cw.from_dlpack(host), kernel("poke")
    with cw.capture() as graph:
        poke(shared, 4, threads=1)
    for call in (lambda: poke(shared, 4, threads=1), graph.replay):
        with refused(cw.KernelFault, "`out`"):
            call()
    poke(shared, 3, threads=1)
    assert host.tolist() == [0, 0, 0, 1]


def test_a_call_on_shared_memory_raises_its_own_bad_index(cpu):
    shared, bad, other = cw.from_dlpack(np.zeros(2)), cw.asarray([0, 9]), cw.ones(2)
    calls = [
        lambda: shared[bad],
        lambda: shared.__setitem__(bad, 1),
        lambda: shared.__setitem__(..., other[bad]),
        lambda: shared.__setitem__(..., other[bad].eval()),
        lambda: cw.scatter_add(shared, bad, 1),
    ]
    for call in calls:
        with refused(IndexError, "index 9"):
            call()


@not_under_sanitizer
def test_a_fault_that_nobody_waited_for_is_printed_at_exit(device):
    launch = 'module.kernel("poke")(cw.zeros(1, cw.int32), 1 << 40, threads=1)\n'
    printed = errors_at_exit(launch, device)
    assert printed.count("ended without waiting for work that failed") == 1
    assert "poke" in printed
    assert errors_at_exit(launch + "try: cw.synchronize()\nexcept cw.KernelFault: pass", device) == ""


@pytest.mark.parametrize("line", ["x[bad] = 1", "y = x[bad]", "x[bad].eval()"])
def test_a_bad_index_that_nobody_waited_for_is_printed_at_exit(device, line):
    printed = errors_at_exit(f"x, bad = cw.zeros(4), cw.asarray([9])\n{line}", device)
    assert printed.count("The index 9 is out of range") == 1


@not_under_sanitizer
def test_the_exit_runs_the_callbacks_that_it_can_and_counts_the_rest(device):
    printed = errors_at_exit(
        """
        out, slow_fill, stream = cw.zeros(1, cw.float32), module.kernel("slow_fill"), cw.Stream.current()
        slow_fill(out, 1, 1, 10**5, threads=1)
        stream.call(lambda: print("ran"))
        slow_fill(out, 1, 1, 2**62, threads=1)
        stream.call(print)
        stream.call(print)""",
        device,
    )
    assert (
        printed == "ran\ncutwater: the program ended before 2 stream callbacks could run. "
        "Synchronize before exiting.\n"
    )
