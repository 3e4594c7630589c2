#pragma once

// Thrust's complex numbers under their plain names, for code that needs more than complex.cuh has.

#include <thrust/complex.h>

using thrust::complex;

namespace thrust {

template <class T>
__device__ T real(const complex<T>& z) {
  return z.real();
}

template <class T>
__device__ T imag(const complex<T>& z) {
  return z.imag();
}

}  // namespace thrust

template <class T>
__device__ bool isnan(const complex<T>& z) {
  return isnan(z.real()) || isnan(z.imag());
}

template <class T>
__device__ bool isinf(const complex<T>& z) {
  return isinf(z.real()) || isinf(z.imag());
}

template <class T>
__device__ bool isfinite(const complex<T>& z) {
  return isfinite(z.real()) && isfinite(z.imag());
}
