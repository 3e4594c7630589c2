#pragma once

// Multiplying by a power of two rounds nothing. So numbers can be brought near 1, where their squares and
// products neither overflow nor underflow, and the result taken back, with no change to its bits.

#include "types.cuh"

namespace cutwater::kernels {

/// The layout of a float or a double.
template <class T>
struct Format {
  static constexpr bool single = is_same<T, float>;
  static constexpr int fraction_bits = single ? 23 : 52;
  static constexpr int bias = single ? 127 : 1023;
  static constexpr int most_exponent = bias - 1;  ///< For which 2^e and 2^-e are both normal.
};

template <class T>
CUTWATER_INLINE T infinity() {
  return __uint_as_float(0x7f800000);
}

template <class T>
CUTWATER_INLINE T not_a_number() {
  return __uint_as_float(0x7fc00000);
}

/// 0 if it would be subnormal.
template <class T>
CUTWATER_INLINE T power_of_two(int exponent) {
  return from_bits<T>(static_cast<Bits<sizeof(T)>>(max(exponent + Format<T>::bias, 0))
                      << Format<T>::fraction_bits);
}

/// The bits that hold the exponent, in their place in the upper word. They rise with the number's size.
CUTWATER_INLINE int exponent_field(float x) { return __float_as_int(x) & 0x7f800000; }
CUTWATER_INLINE int exponent_field(double x) { return __double2hiint(x) & 0x7ff00000; }

template <class T>
CUTWATER_INLINE int exponent_field(Complex<T> z) {
  return max(exponent_field(z.real), exponent_field(z.imag));
}

/// The exponent that a field holds, kept within `most_exponent` of zero. Dividing a finite number by that
/// power of two leaves it below 4, and at 1 or more unless it was subnormal.
template <class T>
CUTWATER_INLINE int exponent_in(int field) {
  constexpr int most = Format<T>::most_exponent;
  return max(min((field >> Format<T>::fraction_bits % 32) - Format<T>::bias, most), -most);
}

template <class T>
CUTWATER_INLINE int exponent_of(T x) {
  return exponent_in<RealType<T>>(exponent_field(x));
}

template <class T>
CUTWATER_INLINE T scaled(T x, T factor) {
  return x * factor;
}

template <class T>
CUTWATER_INLINE Complex<T> scaled(Complex<T> z, T factor) {
  return {z.real * factor, z.imag * factor};
}

/// For any exponent, however far beyond the range.
template <class T>
CUTWATER_INLINE T times_power_of_two(T x, int exponent) {
  constexpr int most = 3 * (Format<RealType<T>>::most_exponent - 1);
  exponent = max(min(exponent, most), -most);
  const int third = exponent / 3;
  const auto step = power_of_two<RealType<T>>(third);
  return scaled(scaled(scaled(x, step), step), power_of_two<RealType<T>>(exponent - 2 * third));
}

}  // namespace cutwater::kernels
