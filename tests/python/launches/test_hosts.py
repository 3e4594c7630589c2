"""What the host's processor could change. On Arm, `char` has no sign, and loads may pass each other."""

import platform

import numpy as np

import cutwater as cw

from processes import output_of_code


def test_plain_char_has_the_hosts_sign_in_a_kernel_and_in_its_launch(device):
    widen = cw.compile("__global__ void widen(char c, int* out) { *out = c; }").kernel("widen")
    limits = np.iinfo(np.uint8 if platform.machine() == "aarch64" else np.int8)
    out = cw.zeros(1, cw.int32)
    for value in (limits.min, limits.max):
        widen(value, out, threads=1)
        assert out.item() == value


def test_int8_keeps_its_sign_in_the_librarys_kernels(device):
    host = np.arange(-128, 128, dtype=np.int8)
    x = cw.asarray(host)
    np.testing.assert_array_equal((x // 3 + (x < 0)).numpy(), host // 3 + (host < 0))


def test_a_block_that_sees_a_flag_sees_what_was_written_before_it():
    source = """__global__ void relay(int* data, volatile int* turn, int* stale, int rounds) {
      for (int i = blockIdx.x; i < rounds; i += 2) {
        while (*turn != i) {}
        asm volatile("" ::: "memory");
        if (*data != i) ++stale[blockIdx.x];
        *data = i + 1;
        __threadfence();
        *turn = i + 1;
      }
    }"""
    printed = output_of_code(
        f"""
        cw.configure(check=False)  # A checked launch stays on one thread.
        data, turn, stale = (cw.zeros(length, cw.int32) for length in (1, 1, 2))
        cw.compile({source!r}).kernel("relay")(data, turn, stale, 2000, grid=2, block=1)
        print(data.item(), stale.tolist())
        """,
        device="cpu",
    )
    assert printed == "2000 [0, 0]"
