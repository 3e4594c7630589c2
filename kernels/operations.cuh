#pragma once

// One function for each row of operations.def, with NumPy's results. Operands arrive promoted to one type,
// and half types as float unless they are named here; the caller casts the result to its type. Nothing here
// traps, since lanes past the end of an array are computed too.

#include "extended.cuh"

namespace cutwater::kernels::op {

#define CUTWATER_UNARY(name) \
  template <class T>         \
  CUTWATER_INLINE auto name([[maybe_unused]] T x)

#define CUTWATER_BINARY(name) \
  template <class T>          \
  CUTWATER_INLINE T name(T x, T y)

/// Integers compute in an unsigned type, so that overflow wraps.
template <class T>
using Ring = typename Choose<is_real<T>, T, Bits<sizeof(T)>>::Type;

CUTWATER_BINARY(add) { return static_cast<Ring<T>>(x) + static_cast<Ring<T>>(y); }
CUTWATER_BINARY(subtract) { return static_cast<Ring<T>>(x) - static_cast<Ring<T>>(y); }
CUTWATER_BINARY(multiply) { return static_cast<Ring<T>>(x) * static_cast<Ring<T>>(y); }
CUTWATER_BINARY(divide) { return x / y; }
CUTWATER_UNARY(negative) { return static_cast<T>(-static_cast<Ring<T>>(x)); }
CUTWATER_UNARY(positive) { return x; }
CUTWATER_UNARY(real) { return x; }
CUTWATER_UNARY(imag) { return T{0}; }
CUTWATER_UNARY(conj) { return x; }
CUTWATER_UNARY(square) { return multiply(x, x); }

CUTWATER_UNARY(isnan) { return x != x; }

CUTWATER_UNARY(isinf) {
  if constexpr (is_real<T>) {
    return static_cast<bool>(::isinf(x));
  } else {
    return false;
  }
}

CUTWATER_UNARY(isfinite) { return !op::isnan(x) && !op::isinf(x); }

CUTWATER_UNARY(signbit) { return (is_real<T> || is_signed<T>)&&to_bits(x) >> (8 * sizeof(T) - 1) != 0; }

CUTWATER_UNARY(abs) {
  if constexpr (is_real<T>) {
    return ::fabs(x);
  } else {
    return op::signbit(x) ? negative(x) : x;
  }
}

CUTWATER_UNARY(sign) { return op::isnan(x) ? x : static_cast<T>(x == 0 ? 0 : op::signbit(x) ? -1 : 1); }

CUTWATER_UNARY(reciprocal) {
  if constexpr (is_real<T>) {
    return 1 / x;
  } else {
    return op::abs(x) == 1 ? x : T{0};
  }
}

CUTWATER_BINARY(maximum) { return x >= y || op::isnan(x) ? x : y; }
CUTWATER_BINARY(minimum) { return x <= y || op::isnan(x) ? x : y; }

template <class T>
__device__ __noinline__ T long_fmod(T x, T y) {
  return ::fmod(x, y);
}

/// C's `fmod`, which CUDA works out a bit at a time. A rounded quotient that the type can count up to is the
/// whole quotient or one more, so one fused step leaves the exact remainder, or that less the divisor.
template <class T>
CUTWATER_INLINE T fmod(T x, T y) {
  const T whole = ::trunc(::fabs(x) / ::fabs(y));
  const T rest = ::fma(-whole, ::fabs(y), ::fabs(x));
  if (!(whole < power_of_two<T>(Format<T>::fraction_bits)) || op::isnan(rest)) return long_fmod(x, y);
  return ::copysign(rest < 0 ? rest + ::fabs(y) : rest, x);
}

/// Has the sign of `y`. An integer remainder by zero is zero.
/// 1 in place of 0 and -1, by which some integers cannot be divided. Branching on those doubles the time to
/// compile with each division in a chain.
template <class T>
CUTWATER_INLINE T safe_divisor(T y) {
  return (y == 0) | (is_signed<T> & (y == static_cast<T>(-1))) ? T{1} : y;
}

CUTWATER_BINARY(remainder) {
  T rest;
  if constexpr (is_real<T>) {
    rest = op::fmod(x, y);
    if (rest == 0) return ::copysign(rest, y);
  } else {
    rest = x % safe_divisor(y);
  }
  return rest != 0 && op::signbit(rest) != op::signbit(y) ? add(rest, y) : rest;
}

/// An integer quotient by zero is zero. With an infinity it follows the Array API standard, not NumPy.
CUTWATER_BINARY(floor_divide) {
  if constexpr (is_real<T>) {
    if (y == 0 || op::isinf(x) || op::isinf(y)) return x / y;
    // Flooring x / y would be wrong where that division rounds up to a whole number.
    const T rest = op::fmod(x, y);
    const T quotient = (x - rest) / y - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
    if (quotient == 0) return ::copysign(quotient, x / y);
    const T whole = ::floor(quotient);
    return quotient - whole > T{0.5} ? whole + 1 : whole;
  } else {
    const T divisor = safe_divisor(y);
    const T quotient = x / divisor;
    const bool is_inexact = quotient * divisor != x;
    const T whole = quotient - (is_inexact & (op::signbit(x) != op::signbit(divisor)));
    return multiply(whole, divisor == y ? T{1} : y);
  }
}

/// An integer to a negative power truncates towards zero.
CUTWATER_BINARY(pow) {
  if constexpr (is_real<T>) {
    return rounded_pow(x, y);
  } else {
    if (op::signbit(y)) return (y & 1) != 0 ? reciprocal(x) : op::abs(reciprocal(x));
    T result = 1;
    for (; y != 0; y >>= 1, x = square(x)) result = (y & 1) != 0 ? multiply(result, x) : result;
    return result;
  }
}

#define CUTWATER_ROUNDING(name, function) \
  CUTWATER_UNARY(name) {                  \
    if constexpr (is_real<T>) {           \
      return ::function(x);               \
    } else {                              \
      return x;                           \
    }                                     \
  }

CUTWATER_ROUNDING(ceil, ceil)
CUTWATER_ROUNDING(floor, floor)
CUTWATER_ROUNDING(trunc, trunc)
CUTWATER_ROUNDING(round, rint)

// No type holds both int64 and uint64, so those two arrive as they are.
#define CUTWATER_COMPARISON(name, relation)                                                                 \
  template <class T>                                                                                        \
  CUTWATER_INLINE bool name(T x, T y) {                                                                     \
    return x relation y;                                                                                    \
  }                                                                                                         \
  CUTWATER_INLINE bool name(i64 x, u64 y) { return x < 0 ? 0 relation 1 : static_cast<u64>(x) relation y; } \
  CUTWATER_INLINE bool name(u64 x, i64 y) { return y < 0 ? 1 relation 0 : x relation static_cast<u64>(y); }

CUTWATER_COMPARISON(equal, ==)
CUTWATER_COMPARISON(not_equal, !=)
CUTWATER_COMPARISON(less, <)
CUTWATER_COMPARISON(less_equal, <=)
CUTWATER_COMPARISON(greater, >)
CUTWATER_COMPARISON(greater_equal, >=)

CUTWATER_BINARY(logical_and) { return x && y; }
CUTWATER_BINARY(logical_or) { return x || y; }
CUTWATER_BINARY(logical_xor) { return x != y; }
CUTWATER_UNARY(logical_not) { return !x; }

CUTWATER_BINARY(bitwise_and) { return x & y; }
CUTWATER_BINARY(bitwise_or) { return x | y; }
CUTWATER_BINARY(bitwise_xor) { return x ^ y; }
CUTWATER_UNARY(bitwise_invert) { return static_cast<T>(to_bits(x) ^ (is_same<T, bool> ? 1 : ~Ring<T>{0})); }

// A count that is negative, or not less than the width, shifts everything out.
CUTWATER_BINARY(bitwise_left_shift) { return to_bits(y) < 8 * sizeof(T) ? to_bits(x) << y : 0; }
CUTWATER_BINARY(bitwise_right_shift) {
  return to_bits(y) < 8 * sizeof(T) ? x >> y : static_cast<T>(-op::signbit(x));
}

#define CUTWATER_LIBRARY_FUNCTION(name) \
  template <class... T>                 \
  CUTWATER_INLINE auto name(T... x) {   \
    return ::name(x...);                \
  }

CUTWATER_LIBRARY_FUNCTION(sqrt)
CUTWATER_LIBRARY_FUNCTION(exp)
CUTWATER_LIBRARY_FUNCTION(expm1)
CUTWATER_LIBRARY_FUNCTION(log)
CUTWATER_LIBRARY_FUNCTION(log1p)
CUTWATER_LIBRARY_FUNCTION(asin)
CUTWATER_LIBRARY_FUNCTION(acos)
CUTWATER_LIBRARY_FUNCTION(atan)
CUTWATER_LIBRARY_FUNCTION(atan2)
CUTWATER_LIBRARY_FUNCTION(sinh)
CUTWATER_LIBRARY_FUNCTION(cosh)
CUTWATER_LIBRARY_FUNCTION(tanh)
CUTWATER_LIBRARY_FUNCTION(asinh)
CUTWATER_LIBRARY_FUNCTION(acosh)
CUTWATER_LIBRARY_FUNCTION(atanh)
CUTWATER_LIBRARY_FUNCTION(copysign)
CUTWATER_LIBRARY_FUNCTION(erf)

// For a float beyond this bound CUDA's functions take a long way round, which would be copied for each lane.
#define CUTWATER_PERIODIC(name)                                                   \
  __device__ __noinline__ inline float long_##name(float x) { return ::name(x); } \
  CUTWATER_UNARY(name) {                                                          \
    if constexpr (is_same<T, float>) {                                            \
      if (::fabsf(x) >= 105615.0F) return long_##name(x);                         \
    }                                                                             \
    return ::name(x);                                                             \
  }

CUTWATER_PERIODIC(sin)
CUTWATER_PERIODIC(cos)
CUTWATER_PERIODIC(tan)

CUTWATER_UNARY(log2) { return rounded_log(x, Constants<T>::log2_e()); }
CUTWATER_UNARY(log10) { return rounded_log(x, Constants<T>::log10_e()); }
CUTWATER_BINARY(hypot) { return rounded_abs(Complex<T>{x, y}); }

CUTWATER_BINARY(logaddexp) {
  // Equal infinities have no difference.
  return x == y ? x + static_cast<T>(0.6931471805599453) : maximum(x, y) + ::log1p(::exp(-::fabs(x - y)));
}

// The rest take half types as they are. A float has bits enough that working in it and then rounding gives
// the same result as the half instructions, which save the conversions.

#define CUTWATER_WIDENED(name, T) \
  CUTWATER_INLINE T name(T x, T y) { return cast<T>(name(widen(x), widen(y))); }

#define CUTWATER_NATIVE(name, T, instruction)                                  \
  CUTWATER_INLINE T name(T x, T y) {                                           \
    asm(instruction " %0, %1, %2;" : "=h"(x.bits) : "h"(x.bits), "h"(y.bits)); \
    return x;                                                                  \
  }

#if __CUDA_ARCH__ >= 530
CUTWATER_NATIVE(add, Half, "add.rn.f16")
CUTWATER_NATIVE(subtract, Half, "sub.rn.f16")
CUTWATER_NATIVE(multiply, Half, "mul.rn.f16")
#else
CUTWATER_WIDENED(add, Half)
CUTWATER_WIDENED(subtract, Half)
CUTWATER_WIDENED(multiply, Half)
#endif

#if __CUDA_ARCH__ >= 900
CUTWATER_NATIVE(add, BFloat, "add.rn.bf16")
CUTWATER_NATIVE(subtract, BFloat, "sub.rn.bf16")
CUTWATER_NATIVE(multiply, BFloat, "mul.rn.bf16")
#else
CUTWATER_WIDENED(add, BFloat)
CUTWATER_WIDENED(subtract, BFloat)
CUTWATER_WIDENED(multiply, BFloat)
#endif

CUTWATER_WIDENED(divide, BFloat)

/// No quotient of two halves is near the ends of a float's range, so one correction makes it exact.
CUTWATER_INLINE Half divide(Half x, Half y) {
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(widen(y)));
  const float rough = widen(x) * inverse;
  const float rest = ::fmaf(-widen(y), rough, widen(x));
  return cast<Half>(::fabsf(rest) > 0 ? ::fmaf(rest, inverse, rough) : rough);
}

CUTWATER_BINARY(nextafter) {
  if constexpr (is_half<T>) {
    const float from = widen(x);
    const float to = widen(y);
    if (op::isnan(from)) return x;
    if (op::isnan(to) || from == to) return y;
    if (from == 0) return from_bits<T>((y.bits & 0x8000) | 1);
    return from_bits<T>((from < to) == (from > 0) ? x.bits + 1 : x.bits - 1);
  } else {
    return ::nextafter(x, y);
  }
}

template <class T>
CUTWATER_INLINE T where(bool condition, T x, T y) {
  return condition ? x : y;
}

}  // namespace cutwater::kernels::op
