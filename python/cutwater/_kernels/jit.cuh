// What the C++ of a kernel that was written in Python calls. translation.py writes the rest.

#include <cupy/atomics.cuh>
#include <cutwater/view.cuh>

extern __shared__ __align__(16) unsigned char _dynamic_shared[];

__device__ inline unsigned _dynamic_shared_bytes() {
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

__device__ inline unsigned _lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

__device__ inline float _truncated_remainder(float a, float b) { return fmodf(a, b); }
__device__ inline double _truncated_remainder(double a, double b) { return fmod(a, b); }

template <class T>
__device__ T _truncated_remainder(T a, T b) {
  return b == 0 ? 0 : a % b;
}

/// Python's, which has the sign of `b`.
template <class T>
__device__ T _remainder(T a, T b) {
  const T rest = _truncated_remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class T>
__device__ T _floor_divide(T a, T b) {
  if constexpr (T(0.5) == 0) {
    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
  } else {
    return b == 0 ? a / b : rint((a - _remainder(a, b)) / b);
  }
}

template <class T>
__device__ T _power(T base, T exponent) {
  if constexpr (T(0.5) == 0) {
    T result = 1;
    for (; exponent > 0; exponent >>= 1, base *= base) result *= exponent & 1 ? base : 1;
    return result;
  } else {
    return exponent == 2 ? base * base : pow(base, exponent);
  }
}

template <class T>
__device__ T _minimum(T a, T b) {
  return a < b || a != a ? a : b;
}

template <class T>
__device__ T _maximum(T a, T b) {
  return a > b || a != a ? a : b;
}

template <class T>
__device__ T _absolute(T a) {
  return a <= 0 ? T(0) - a : a;
}
