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
CUTWATER_COMPLEX_UNARY(T, abs) { return rounded_abs(z); }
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

/// Multiplies both by the conjugate of `w`, once they are scaled so that nothing overflows or underflows. The
/// quotient of whole numbers is then exact where it can be.
CUTWATER_COMPLEX_BINARY(Complex<T>, divide) {
  if (w.real == 0 && w.imag == 0) return {z.real / ::fabs(w.real), z.imag / ::fabs(w.real)};
  if (::fabs(w.real) < ::fabs(w.imag)) z = {z.imag, -z.real}, w = {w.imag, -w.real};
  // Scaling `z` down by more than it must would lose its smaller part.
  const int z_exponent = exponent_of(z);
  const int above = min(z_exponent, 0) + max(z_exponent - (Format<T>::most_exponent - 4), 0);
  const int below = exponent_of(w);
  z = scaled(z, power_of_two<T>(-above));
  w = scaled(w, power_of_two<T>(-below));
  // A real or infinite divisor needs no squaring.
  const Complex<T> factor =
      conj(w.imag == 0 || op::isinf(w.real) ? Complex<T>{1, w.imag * 0 * op::sign(w.real)} : w);
  const Complex<T> product = multiply(z, factor);
  const T divisor = multiply(w, factor).real;
  return times_power_of_two(Complex<T>{product.real / divisor, product.imag / divisor}, above - below);
}

CUTWATER_COMPLEX_UNARY(Complex<T>, square) { return multiply(z, z); }
CUTWATER_COMPLEX_UNARY(Complex<T>, reciprocal) { return divide(Complex<T>{1, 0}, z); }

}  // namespace cutwater::kernels::op
