#pragma once

// The elementary functions of complex numbers, with the branch cuts and special values of the Array API
// standard. The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".

#include "complex.cuh"

namespace cutwater::kernels::op {

template <class T>
struct Limits {
  static constexpr bool single = is_same<T, float>;
  static constexpr T huge = single ? 0x1p125 : 0x1p1021;    ///< Beyond this, a sum of a few may overflow.
  static constexpr T tiny = single ? 0x1p-124 : 0x1p-1020;  ///< Below this, a half loses bits.
  static constexpr T large = single ? 0x1p24 : 0x1p54;      ///< Beyond this, adding 1 does nothing. A square.
  static constexpr T root_of_large = single ? 0x1p12 : 0x1p27;
  static constexpr T most_exponent = single ? 88 : 709;  ///< For which `exp` is finite.
  static constexpr T log_2 = 0.6931471805599453;
  static constexpr T half_pi = 1.5707963267948966;
};

CUTWATER_COMPLEX_UNARY(T, larger_part) { return ::fmax(::fabs(z.real), ::fabs(z.imag)); }
CUTWATER_COMPLEX_UNARY(Complex<T>, swapped) { return {z.imag, z.real}; }

/// 1, or what brings a number that is near an end of the range well within it: `large` or its reciprocal.
CUTWATER_COMPLEX_UNARY(T, safe_scale) {
  const T size = larger_part(z);
  return size > Limits<T>::huge ? 1 / Limits<T>::large : size < Limits<T>::tiny ? Limits<T>::large : 1;
}

CUTWATER_COMPLEX_UNARY(Complex<T>, sign) {
  if (op::isnan(z)) return {not_a_number<T>(), not_a_number<T>()};
  if (larger_part(z) == 0) return {0, 0};
  if (op::isinf(z.real) != op::isinf(z.imag))
    return op::isinf(z.real) ? Complex<T>{op::sign(z.real), 0} : Complex<T>{0, op::sign(z.imag)};
  z = scaled(z, safe_scale(z));
  const T size = op::abs(z);
  return {z.real / size, z.imag / size};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, sqrt) {
  if (op::isinf(z.imag)) return {::fabs(z.imag), z.imag};
  if (z.real == 0 && z.imag == 0) return {0, z.imag};
  const T scale = safe_scale(z);
  const Complex<T> safe = scaled(z, scale);
  const T unscale = scale == 1 ? 1 : scale < 1 ? Limits<T>::root_of_large : 1 / Limits<T>::root_of_large;
  const T major = ::sqrt((::fabs(safe.real) + op::abs(safe)) / 2) * unscale;
  const T minor = z.imag / (2 * major);
  return z.real >= 0 ? Complex<T>{major, minor} : Complex<T>{::fabs(minor), ::copysign(major, z.imag)};
}

/// `z` times e to the power `x`, which may overflow by itself where the product does not.
template <class T>
CUTWATER_INLINE Complex<T> times_exp(Complex<T> z, T x) {
  const bool halves = x > Limits<T>::most_exponent;
  const T factor = ::exp(halves ? x / 2 : x);
  return scaled(scaled(z, factor), halves ? factor : 1);
}

template <class T>
CUTWATER_INLINE Complex<T> on_circle(T angle) {
  Complex<T> point;
  if constexpr (Limits<T>::single) {
    ::sincosf(angle, &point.imag, &point.real);
  } else {
    ::sincos(angle, &point.imag, &point.real);
  }
  return point;
}

CUTWATER_COMPLEX_UNARY(Complex<T>, exp) {
  if (op::isinf(z.real) && !op::isfinite(z.imag))
    return z.real < 0 ? Complex<T>{0, 0} : Complex<T>{z.real, not_a_number<T>()};
  const Complex<T> result = times_exp(on_circle(z.imag), z.real);
  return {result.real, z.imag == 0 ? z.imag : result.imag};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, expm1) {
  const Complex<T> whole = op::exp(z);
  if (!(::fabs(z.real) < 1)) return {whole.real - 1, whole.imag};
  const T sine = ::sin(z.imag / 2);
  const T dip = 2 * sine * sine;  // 1 less the cosine.
  return {::expm1(z.real) * (1 - dip) - dip + T{0}, whole.imag};
}

/// The natural logarithm of the size of `z`, times `factor`.
template <class T>
CUTWATER_INLINE T log_abs(Complex<T> z, Extended<T> factor = {1, 0}) {
  if (!op::isfinite(z)) return op::isinf(z) ? infinity<T>() : not_a_number<T>();
  return larger_part(z) == 0 ? -infinity<T>() : (extended_log_abs(z) * factor).rounded();
}

template <class T>
CUTWATER_INLINE Complex<T> scaled_log(Complex<T> z, Extended<T> factor) {
  return {log_abs(z, factor), ::atan2(z.imag, z.real) * factor.high};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, log) { return scaled_log(z, Extended<T>{1, 0}); }
CUTWATER_COMPLEX_UNARY(Complex<T>, log2) { return scaled_log(z, Constants<T>::log2_e()); }
CUTWATER_COMPLEX_UNARY(Complex<T>, log10) { return scaled_log(z, Constants<T>::log10_e()); }

CUTWATER_COMPLEX_UNARY(Complex<T>, log1p) {
  const Complex<T> rough = op::log(Complex<T>{1 + z.real, z.imag});
  if (!(larger_part(z) < T{0.5})) return rough;
  return {::log1p(::fma(z.imag, z.imag, z.real * (2 + z.real))) / 2, rough.imag};
}

/// An exponent that is the nearest number to 1/n gives a whole nth root exactly, as NumPy's often does here.
template <class T>
CUTWATER_INLINE T power_or_root(T x, T y) {
  const T power = rounded_pow(x, y);
  const T n = ::rint(1 / y);
  return n > 2 && 1 / n == y && rounded_pow(::rint(power), n) == x ? ::rint(power) : power;
}

/// Any power. It is long, so a kernel's lanes share one copy of it.
template <class T>
__device__ __noinline__ Complex<T> polar_power(Complex<T> z, Complex<T> w) {
  if (z.real == 0 && z.imag == 0 && w.real > 0) return {0, 0};
  if (!op::isfinite(z) || !op::isfinite(w) || larger_part(z) == 0) return op::exp(multiply(w, op::log(z)));
  if (w.imag == 0 && w.real == T{0.5}) return op::sqrt(z);
  if (w.imag == 0 && z.imag == 0 && (z.real > 0 || ::trunc(w.real) == w.real))
    return {power_or_root(z.real, w.real), z.imag * w.real};
  const Extended<T> log_size = extended_log_abs(z);
  const T angle = ::atan2(z.imag, z.real);
  const T size = rounded_exp(log_size * w.real + Extended<T>{-angle, 0} * w.imag);
  return scaled(on_circle(angle * w.real + log_size.rounded() * w.imag), size);
}

/// Small whole powers multiply out, so that they are exact where they can be.
CUTWATER_COMPLEX_BINARY(Complex<T>, pow) {
  if (w.imag == 0 && ::fabs(w.real) < 100 && ::trunc(w.real) == w.real) {
    Complex<T> result{1, 0};
    Complex<T> factor = z;
    bool started = false;
    for (int n = static_cast<int>(::fabs(w.real)); n != 0; n >>= 1, factor = square(factor)) {
      if ((n & 1) != 0) result = started ? multiply(result, factor) : factor, started = true;
    }
    if (w.real >= 0) return result;
    // A reciprocal may be in range where the product is not, and is exact more often from a real power.
    const bool in_range = ::abs(exponent_of(result)) < Format<T>::most_exponent;
    if ((in_range && z.imag != 0) || !op::isfinite(z) || larger_part(z) == 0) return reciprocal(result);
  }
  return polar_power(z, w);
}

/// With `cosine` the hyperbolic cosine, and otherwise the sine.
template <bool cosine, class T>
CUTWATER_INLINE Complex<T> hyperbolic(Complex<T> z) {
  const T x = ::fabs(z.real);
  if (!op::isfinite(z.imag) && (x == 0 || op::isinf(x)))
    return cosine && x == 0 ? Complex<T>{not_a_number<T>(), 0}
                            : Complex<T>{cosine ? x : z.real, not_a_number<T>()};
  Complex<T> result = on_circle(z.imag);
  if (x > Limits<T>::most_exponent) {
    result = times_exp(scaled(result, T{0.5}), x);
  } else {
    const T even = ::cosh(x);
    const T odd = ::sinh(x);
    result = {result.real * (cosine ? even : odd), result.imag * (cosine ? odd : even)};
  }
  if (z.imag == 0) result.imag = z.imag;
  if (op::signbit(z.real)) result = cosine ? conj(result) : negative(conj(result));
  return result;
}

CUTWATER_COMPLEX_UNARY(Complex<T>, sinh) { return hyperbolic<false>(z); }
CUTWATER_COMPLEX_UNARY(Complex<T>, cosh) { return hyperbolic<true>(z); }

CUTWATER_COMPLEX_UNARY(Complex<T>, tanh) {
  const T side = ::copysign(T{1}, z.real);
  if (op::isinf(z.real)) return {side, ::copysign(T{0}, z.imag)};
  if (op::isnan(z.real) || !op::isfinite(z.imag))
    return {z.real == 0 ? z.real : not_a_number<T>(), z.imag == 0 ? z.imag : not_a_number<T>()};
  const T tangent = ::tan(z.imag);
  const T secant_squared = 1 + tangent * tangent;
  if (::fabs(z.real) > 20) return {side, 4 * (tangent / secant_squared) * ::exp(-2 * ::fabs(z.real))};
  const T sine = ::sinh(z.real);
  const T below = 1 + secant_squared * sine * sine;
  return {secant_squared * ::sqrt(1 + sine * sine) * sine / below, tangent / below};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, sin) { return swapped(op::sinh(swapped(z))); }
CUTWATER_COMPLEX_UNARY(Complex<T>, cos) { return op::cosh(Complex<T>{-z.imag, z.real}); }
CUTWATER_COMPLEX_UNARY(Complex<T>, tan) { return swapped(op::tanh(swapped(z))); }

CUTWATER_COMPLEX_UNARY(Complex<T>, acos) {
  if (larger_part(z) > Limits<T>::large)
    return {::atan2(::fabs(z.imag), z.real), ::copysign(log_abs(z) + Limits<T>::log_2, -z.imag)};
  if (z.real == 0 && op::isnan(z.imag)) return {Limits<T>::half_pi, z.imag};
  const Complex<T> less = op::sqrt(Complex<T>{1 - z.real, -z.imag});
  const Complex<T> more = op::sqrt(Complex<T>{1 + z.real, z.imag});
  return {2 * ::atan2(less.real, more.real), ::asinh(more.real * less.imag - more.imag * less.real)};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, acosh) {
  const Complex<T> angle = op::acos(z);
  return {::fabs(angle.imag), ::copysign(angle.real, z.imag)};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, asinh) {
  if (larger_part(z) > Limits<T>::large)
    return {::copysign(log_abs(z) + Limits<T>::log_2, z.real), ::atan2(z.imag, ::fabs(z.real))};
  if (op::isnan(z.real) && z.imag == 0) return z;
  const Complex<T> more = op::sqrt(Complex<T>{1 + z.imag, -z.real});
  const Complex<T> less = op::sqrt(Complex<T>{1 - z.imag, z.real});
  return {::asinh(more.real * less.imag - less.real * more.imag),
          ::atan2(z.imag, more.real * less.real - more.imag * less.imag)};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, atanh) {
  const T x = ::fabs(z.real);
  const T y = ::fabs(z.imag);
  Complex<T> result;
  if (larger_part(z) > Limits<T>::large) {
    const T half = op::abs(scaled(z, T{0.5}));
    result = {op::isinf(half) ? 0 : x / half / half / 4,
              op::isnan(y) || op::isnan(half) ? x + y : Limits<T>::half_pi};
  } else if (x == 0) {
    result = {0, ::atan(y)};
  } else if (x == 1 && y < 1 / Limits<T>::large) {
    result = {(Limits<T>::log_2 - ::log(y)) / 2, y == 0 ? 0 : Limits<T>::half_pi / 2};
  } else {
    result = {::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4,
              ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }
  return {::copysign(result.real, z.real), ::copysign(result.imag, z.imag)};
}

CUTWATER_COMPLEX_UNARY(Complex<T>, asin) { return swapped(op::asinh(swapped(z))); }
CUTWATER_COMPLEX_UNARY(Complex<T>, atan) { return swapped(op::atanh(swapped(z))); }

}  // namespace cutwater::kernels::op
