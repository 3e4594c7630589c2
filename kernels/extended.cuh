#pragma once

// Powers, logarithms and lengths that are exact wherever the true result fits the type. CUDA's own may miss
// by a few ulps, so that 3^1 falls below 3.
//
// Each is worked out as the sum of two numbers, which holds about ten more good bits than one, and is rounded
// once at the end. Only correctly rounded instructions are used, so every device gives the same bits.

#include "scaling.cuh"

namespace cutwater::kernels {

/// The number `high + low`, where `low` is at most a few ulps of `high`.
template <class T>
struct Extended {
  T high;
  T low;

  CUTWATER_INLINE T rounded() const { return high + low; }

  CUTWATER_INLINE Extended operator*(T other) const {
    const T product = high * other;
    return {product, ::fma(low, other, ::fma(high, other, -product))};
  }

  CUTWATER_INLINE Extended operator*(Extended other) const {
    const Extended most = *this * other.high;
    return {most.high, ::fma(high, other.low, most.low)};
  }

  /// `other` must be the smaller in size, unless this is zero.
  CUTWATER_INLINE Extended plus_smaller(Extended other) const {
    const T sum = high + other.high;
    return {sum, (high - sum + other.high) + (low + other.low)};
  }

  CUTWATER_INLINE Extended operator+(Extended other) const {
    return ::fabs(high) < ::fabs(other.high) ? other.plus_smaller(*this) : plus_smaller(other);
  }
};

/// A constant, from the double that is nearest to it and what that leaves over.
template <class T>
CUTWATER_INLINE Extended<T> constant(double nearest, double rest = 0) {
  const auto high = static_cast<T>(nearest);
  return {high, static_cast<T>(nearest - high + rest)};
}

template <class T>
struct Constants {
  static CUTWATER_INLINE auto third() { return constant<T>(1.0 / 3, 0x1p-54 / 3); }
  static CUTWATER_INLINE auto sixth() { return constant<T>(1.0 / 6, 0x1p-54 / 6); }
  static CUTWATER_INLINE auto log_2() { return constant<T>(0.6931471805599453, 2.3190468138462996e-17); }
  static CUTWATER_INLINE auto log2_e() { return constant<T>(1.4426950408889634, 2.0355273740931033e-17); }
  static CUTWATER_INLINE auto log10_e() { return constant<T>(0.4342944819032518, 1.098319650216765e-17); }
};

/// 1/first + t/(first + 2) + t^2/(first + 4) and so on, up to 1/last.
template <int first, int last, class T>
CUTWATER_INLINE T odd_series(T t) {
  constexpr auto term = static_cast<T>(1.0 / first);
  if constexpr (first == last) {
    return term;
  } else {
    return ::fma(odd_series<first + 2, last>(t), t, term);
  }
}

/// 1/first! + r/(first + 1)! and so on, up to 1/last!.
template <int first, int last, u64 factorial, class T>
CUTWATER_INLINE T factorial_series(T r) {
  constexpr auto term = static_cast<T>(1.0 / factorial);
  if constexpr (first == last) {
    return term;
  } else {
    return ::fma(factorial_series<first + 1, last, (first + 1) * factorial>(r), r, term);
  }
}

/// The natural logarithm of `x` times 2 to the power `exponent`, for a finite `x` above zero.
template <class T>
CUTWATER_INLINE Extended<T> extended_log(T x, int exponent = 0) {
  using Signed = typename Choose<Format<T>::single, i32, i64>::Type;
  constexpr int places = Format<T>::fraction_bits;
  if (exponent_field(x) == 0) x *= power_of_two<T>(places), exponent -= places;
  // x is 2^e (1 + f), with 1 + f between the roots of 1/2 and 2.
  const Signed e = static_cast<Signed>(to_bits(x) - to_bits(static_cast<T>(0.7071067811865476))) >> places;
  const T f = from_bits<T>(to_bits(x) - (static_cast<Bits<sizeof(T)>>(e) << places)) - 1;
  // log(1 + f) is 2 (s + s^3/3 + s^5/5 + ...), where s is f / (2 + f).
  const T inverse = 1 / (2 + f);
  const T rough = f * inverse;
  const Extended<T> s{rough, ::fma(-rough, f, f - 2 * rough) * inverse};
  const Extended<T> square = s * s;
  const T rest = odd_series<5, (Format<T>::single ? 13 : 25)>(square.high);
  const Extended<T> half = s.plus_smaller(s * square * Constants<T>::third().plus_smaller(square * rest));
  const auto octaves = static_cast<T>(exponent + static_cast<int>(e));
  return (Constants<T>::log_2() * octaves).plus_smaller({2 * half.high, 2 * half.low});
}

/// e to a power that is not NaN.
template <class T>
CUTWATER_INLINE T rounded_exp(Extended<T> power) {
  if (::fabs(power.high) > Format<T>::bias) return power.high > 0 ? infinity<T>() : 0;
  // The power is n log(2) + r + remnant, with r within log(2) / 2 of zero. It is found exactly.
  const T n = ::rint(power.high * Constants<T>::log2_e().high);
  const T r = ::fma(-n, Constants<T>::log_2().high, power.high);
  const T remnant = ::fma(-n, Constants<T>::log_2().low, power.low);
  const T rest = factorial_series<4, (Format<T>::single ? 9 : 15), 24>(r);
  Extended<T> sum = Constants<T>::sixth().plus_smaller({rest * r, 0});
  sum = constant<T>(0.5).plus_smaller(sum * r);
  sum = constant<T>(1).plus_smaller(sum * r);
  sum = constant<T>(1).plus_smaller(sum * r);
  const auto octaves = static_cast<int>(n);  // Two factors reach beyond both ends of the range.
  return (sum.high + ::fma(sum.high, remnant, sum.low)) * power_of_two<T>(octaves >> 1) *
         power_of_two<T>(octaves - (octaves >> 1));
}

/// With the special values of C's `pow`. It is long, so a kernel's lanes share one copy of it.
template <class T>
__device__ __noinline__ T rounded_pow(T x, T y) {
  const bool whole = ::trunc(y) == y;
  if (whole && y >= 1 && y <= 8) {  // The commonest exponents take few instructions.
    Extended<T> product{x, 0};
#pragma unroll 1
    for (T left = y - 1; left > 0; --left) product = product * x;
    // Near the ends of the range, the low part is lost.
    constexpr int most = Format<T>::most_exponent - 2 * Format<T>::fraction_bits;
    if (::abs(exponent_of(product.high)) < most) return product.rounded();
  }
  const T base = ::fabs(x);
  T size;
  if (base > 0 && base < infinity<T>() && ::fabs(y) < infinity<T>()) {
    size = rounded_exp(extended_log(base) * y);
    if (x > 0) return size;
    if (!whole) return not_a_number<T>();
  } else {
    if (y == 0 || x == 1 || (base == 1 && ::isinf(y))) return 1;
    if (::isnan(x) || ::isnan(y)) return not_a_number<T>();
    size = (base > 1) == (y > 0) ? infinity<T>() : 0;
  }
  const bool odd = whole && ::trunc(y / 2) != y / 2;
  return odd ? ::copysign(size, x) : size;
}

/// The natural logarithm of any `x`, times `factor`, which is above zero.
template <class T>
CUTWATER_INLINE T rounded_log(T x, Extended<T> factor) {
  const T result = (extended_log(x) * factor).rounded();
  return x > 0 ? (::isinf(x) ? x : result) : x == 0 ? -infinity<T>() : not_a_number<T>();
}

/// The squared size of `z`, over 2 to the power `2 * exponent`.
template <class T>
CUTWATER_INLINE Extended<T> extended_square(Complex<T> z, int exponent) {
  z = scaled(z, power_of_two<T>(-exponent));
  return Extended<T>{z.real, 0} * z.real + Extended<T>{z.imag, 0} * z.imag;
}

/// The root of a correctly rounded square is the number itself, so whole lengths are exact.
template <class T>
CUTWATER_INLINE T rounded_abs(Complex<T> z) {
  const int exponent = exponent_of(z);
  const T size = ::sqrt(extended_square(z, exponent).rounded()) * power_of_two<T>(exponent);
  return ::isinf(z.real) || ::isinf(z.imag) ? infinity<T>() : size;
}

/// The natural logarithm of the size of `z`, which is finite and not zero.
template <class T>
CUTWATER_INLINE Extended<T> extended_log_abs(Complex<T> z) {
  const int exponent = exponent_of(z);
  const Extended<T> square = extended_square(z, exponent);
  // Near the unit circle, all that is left may be what the square's rounding lost.
  const T high = square.rounded();
  const T lost = square.high - high + square.low;
  const Extended<T> twice = extended_log(high, 2 * exponent) + Extended<T>{lost / high, 0};
  return {twice.high / 2, twice.low / 2};
}

}  // namespace cutwater::kernels
