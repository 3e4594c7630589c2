"""CUDA source that several tests launch."""

from functools import cache

import cutwater as cw

SOURCE = """
#define EACH(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)

extern "C" __global__ void fill(float* out, float value, int n) { EACH(i, n) out[i] = value; }

extern "C" __global__ void twice(float* out, const float* in, int n) { EACH(i, n) out[i] = 2 * in[i]; }

extern "C" __global__ void poke(int* out, long long index) { out[index] = 1; }

// Takes a time in proportion to `steps`, since the compiler cannot know that `state` is never 0.
extern "C" __global__ void slow_fill(float* out, float value, int n, long long steps) {
  unsigned state = 1;
  for (long long step = 0; step < steps; ++step) state = (state ^ state >> 7) * 2654435761u;
  EACH(i, n) out[i] = state == 0 ? 0 : value;
}
"""


@cache
def _module(device):
    return cw.compile(SOURCE, name="kernels.cu", device=device)


def kernel(name):
    """One of them, on the current device."""
    return _module(cw.Device.current()).kernel(name)
