// The second unit of sound.cu, which has a `helper` too.

__device__ int base = 10;

static __device__ __noinline__ int helper(int value) { return value + 1000; }

__device__ int twice(int value) { return 2 * helper(value); }
