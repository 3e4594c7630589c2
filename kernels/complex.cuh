#pragma once

// The arithmetic of complex numbers, beside that of operations.cuh.

#include "operations.cuh"

namespace cutwater::kernels::op {

#define CUTWATER_COMPLEX_UNARY(Result, name) \
  template <class T>                         \
  CUTWATER_INLINE Result name(Complex<T> z)

#define CUTWATER_COMPLEX_BINARY(Result, name) \
  template <class T>                          \
  CUTWATER_INLINE Result name(Complex<T> z, Complex<T> w)

CUTWATER_COMPLEX_UNARY(T, real) { return z.real; }
CUTWATER_COMPLEX_UNARY(T, imag) { return z.imag; }
CUTWATER_COMPLEX_UNARY(T, abs) { return ::hypot(z.real, z.imag); }
CUTWATER_COMPLEX_UNARY(Complex<T>, conj) { return {z.real, -z.imag}; }
CUTWATER_COMPLEX_UNARY(Complex<T>, negative) { return {-z.real, -z.imag}; }
CUTWATER_COMPLEX_UNARY(Complex<T>, round) { return {::rint(z.real), ::rint(z.imag)}; }

CUTWATER_COMPLEX_UNARY(bool, isnan) { return op::isnan(z.real) || op::isnan(z.imag); }
CUTWATER_COMPLEX_UNARY(bool, isinf) { return op::isinf(z.real) || op::isinf(z.imag); }
CUTWATER_COMPLEX_UNARY(bool, isfinite) { return op::isfinite(z.real) && op::isfinite(z.imag); }
CUTWATER_COMPLEX_BINARY(bool, equal) { return z.real == w.real && z.imag == w.imag; }
CUTWATER_COMPLEX_BINARY(bool, not_equal) { return !equal(z, w); }

CUTWATER_COMPLEX_BINARY(Complex<T>, add) { return {z.real + w.real, z.imag + w.imag}; }
CUTWATER_COMPLEX_BINARY(Complex<T>, subtract) { return {z.real - w.real, z.imag - w.imag}; }

CUTWATER_COMPLEX_BINARY(Complex<T>, multiply) {
  return {z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real};
}

/// Smith's method, which squares nothing and so does not overflow early.
CUTWATER_COMPLEX_BINARY(Complex<T>, divide) {
  if (w.real == 0 && w.imag == 0) return {z.real / ::fabs(w.real), z.imag / ::fabs(w.real)};
  if (::fabs(w.real) < ::fabs(w.imag)) z = {z.imag, -z.real}, w = {w.imag, -w.real};
  const T ratio = w.imag / w.real;
  const T scale = w.real + w.imag * ratio;
  return {(z.real + z.imag * ratio) / scale, (z.imag - z.real * ratio) / scale};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, square) { return multiply(z, z); }
CUTWATER_COMPLEX_UNARY(Complex<T>, reciprocal) { return divide(Complex<T>{1, 0}, z); }

}  // namespace cutwater::kernels::op
