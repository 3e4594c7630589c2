#pragma once

// The atomic operations that kernels written for CuPy expect beside CUDA's.

__device__ inline long long atomicAdd(long long* address, long long value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(address), static_cast<unsigned long long>(value));
}

/// Stores `value` while it `beats` what is there, and gives what was there.
template <class Bits, class T, class Beats>
__device__ T _atomic_extreme(T* address, T value, Beats beats) {
  union Word {
    T number;
    Bits bits;
  };
  const Word wanted{value};
  Word seen;
  seen.bits = atomicOr(reinterpret_cast<Bits*>(address), Bits{0});
  while (beats(value, seen.number)) {
    const Bits expected = seen.bits;
    seen.bits = atomicCAS(reinterpret_cast<Bits*>(address), expected, wanted.bits);
    if (seen.bits == expected) break;
  }
  return seen.number;
}

__device__ inline float atomicMax(float* address, float value) {
  return _atomic_extreme<unsigned>(address, value, [](float a, float b) { return a > b; });
}

__device__ inline float atomicMin(float* address, float value) {
  return _atomic_extreme<unsigned>(address, value, [](float a, float b) { return a < b; });
}

__device__ inline double atomicMax(double* address, double value) {
  return _atomic_extreme<unsigned long long>(address, value, [](double a, double b) { return a > b; });
}

__device__ inline double atomicMin(double* address, double value) {
  return _atomic_extreme<unsigned long long>(address, value, [](double a, double b) { return a < b; });
}
