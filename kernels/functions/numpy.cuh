#pragma once

// NumPy's element-wise functions that the Array API standard lacks, and that no short formula gives exactly.

#include "types.cuh"

namespace cutwater::kernels::numpy {

template <class T>
CUTWATER_INLINE T cbrt(T x) {
  return ::cbrt(x);
}

template <class T>
CUTWATER_INLINE u64 magnitude(T x) {
  return x < T{0} ? -static_cast<u64>(x) : static_cast<u64>(x);
}

template <class T>
CUTWATER_INLINE T gcd(T x, T y) {
  Bits<sizeof(T)> a = magnitude(x);
  Bits<sizeof(T)> b = magnitude(y);
  while (b != 0) {
    const auto rest = a % b;
    a = b;
    b = rest;
  }
  return static_cast<T>(a);
}

template <class T>
CUTWATER_INLINE u8 bitwise_count(T x) {
  return __popcll(magnitude(x));
}

/// The remainder has the sign of `x`. That of an integer by zero is 0.
template <class T>
CUTWATER_INLINE T fmod(T x, T y) {
  if constexpr (is_real<T>) {
    return ::fmod(x, y);
  } else {
    return y == 0 || (is_signed<T> && y == static_cast<T>(-1)) ? T{0} : static_cast<T>(x % y);
  }
}

template <class T>
CUTWATER_INLINE T ldexp(T x, i64 exponent) {
  constexpr i64 beyond_any = 1 << 12;
  return ::ldexp(x, static_cast<int>(max(min(exponent, beyond_any), -beyond_any)));
}

template <class T>
CUTWATER_INLINE T mantissa(T x) {
  int exponent = 0;
  return ::frexp(x, &exponent);
}

template <class T>
CUTWATER_INLINE int exponent(T x) {
  int exponent = 0;
  ::frexp(x, &exponent);
  return ::isfinite(x) ? exponent : 0;
}

}  // namespace cutwater::kernels::numpy
