#pragma once

// Special functions of float64: those of CUDA's math library, and a few that a series or a continued fraction
// gives. The formulas are those of NIST's Digital Library of Mathematical Functions (DLMF).

#include "types.cuh"

namespace cutwater::kernels::special {

#define CUTWATER_FROM_CUDA(name, function) \
  CUTWATER_INLINE double name(double x) { return ::function(x); }

CUTWATER_FROM_CUDA(erfc, erfc)
CUTWATER_FROM_CUDA(erfcx, erfcx)
CUTWATER_FROM_CUDA(erfinv, erfinv)
CUTWATER_FROM_CUDA(erfcinv, erfcinv)
CUTWATER_FROM_CUDA(ndtr, normcdf)
CUTWATER_FROM_CUDA(ndtri, normcdfinv)
CUTWATER_FROM_CUDA(gamma, tgamma)
CUTWATER_FROM_CUDA(gammaln, lgamma)
CUTWATER_FROM_CUDA(i0, cyl_bessel_i0)
CUTWATER_FROM_CUDA(i1, cyl_bessel_i1)
CUTWATER_FROM_CUDA(j0, j0)
CUTWATER_FROM_CUDA(j1, j1)
CUTWATER_FROM_CUDA(y0, y0)
CUTWATER_FROM_CUDA(y1, y1)
CUTWATER_FROM_CUDA(sinpi, sinpi)
CUTWATER_FROM_CUDA(cospi, cospi)
#undef CUTWATER_FROM_CUDA

constexpr double pi = 3.141592653589793;

CUTWATER_INLINE double not_a_number() { return __longlong_as_double(0x7ff8000000000000); }
CUTWATER_INLINE double infinity() { return __longlong_as_double(0x7ff0000000000000); }

CUTWATER_INLINE double yn(double order, double x) {
  const int n = static_cast<int>(::fabs(order));
  return ::isnan(order) ? order : (order < 0 && n % 2 != 0 ? -1 : 1) * ::yn(n, x);
}

/// The modified Bessel function of order 0 or 1, times `exp(-|x|)`. Far out, by DLMF 10.40.1.
__device__ __noinline__ inline double scaled_bessel_i(double order, double x) {
  const double size = ::fabs(x);
  if (!(size > 50)) return (order == 0 ? ::cyl_bessel_i0(x) : ::cyl_bessel_i1(x)) * ::exp(-size);
  double term = 1;
  double sum = 1;
  for (int k = 1; k < 16; ++k) sum += term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
  return (order != 0 && x < 0 ? -sum : sum) / ::sqrt(2 * pi * size);
}

/// The modified Bessel function of the second kind, times `exp(x)`. The integrand of DLMF 10.32.9 falls so
/// fast that the trapezoid rule gives it to full precision.
__device__ __noinline__ inline double scaled_bessel_k(double order, double x) {
  if (!(x > 0) || ::isinf(x)) return x == 0 ? infinity() : x > 0 ? 0 : not_a_number();
  const double step = ::fmin(0.2, 0.4 / ::sqrt(x));
  double sum = 0.5;
  for (int k = 1; k < 4000; ++k) {
    const double half = ::sinh(k * step / 2);
    const double exponent = 2 * x * half * half;
    if (exponent > 45) break;
    sum += ::exp(-exponent) * ::cosh(order * k * step);
  }
  return sum * step;
}

/// By reflection and recurrence up to 12, and then DLMF 5.11.2.
__device__ __noinline__ inline double digamma(double x) {
  if (x <= 0 && x == ::floor(x)) return x == 0 ? ::copysign(infinity(), -x) : not_a_number();
  double total = x < 0 ? -pi * ::cospi(x) / ::sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 12; x += 1) total -= 1 / x;
  const double u = 1 / (x * x);
  const double tail =
      1. / 12 -
      u * (1. / 120 - u * (1. / 252 - u * (1. / 240 - u * (1. / 132 - u * (691. / 32760 - u / 12)))));
  return total + ::log(x) - 0.5 / x - u * tail;
}

/// Hurwitz's, by the Euler-Maclaurin formula.
__device__ __noinline__ inline double zeta(double s, double q) {
  if (s == 1 || (s > 1 && q <= 0 && q == ::floor(q))) return infinity();
  if (!(s > 1) || !(q > -1e6) || (q < 0 && s != ::floor(s))) return not_a_number();
  double total = 0;
  for (int k = 0; k < 10 || q < 10; ++k, q += 1) total += ::pow(q, -s);
  const double last = ::pow(q, -s);
  if (last == 0) return total + ::pow(q, 1 - s) / (s - 1);
  const double bernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                              5. / 66, -691. / 2730, 7. / 6,  -3617. / 510};
  total += last * (q / (s - 1) + 0.5);
  double term = last * s / (2 * q);
#pragma unroll
  for (int k = 1; k <= 8; ++k) {
    total += bernoulli[k - 1] * term;
    term *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return total;
}

/// Evaluates `first + a1 / (b1 + a2 / (b2 + ...))` from the front, by Lentz's method.
struct Fraction {
  static constexpr double tiny = 1e-300;
  static constexpr int most_terms = 1 << 20;

  CUTWATER_INLINE explicit Fraction(double first) : value(first == 0 ? tiny : first), upper(value) {}

  /// Says whether the value has settled.
  CUTWATER_INLINE bool extend(double a, double b) {
    lower = b + a * lower;
    lower = 1 / (lower == 0 ? tiny : lower);
    upper = b + a / upper;
    if (upper == 0) upper = tiny;
    value *= upper * lower;
    return !(::fabs(upper * lower - 1) > 3e-16);
  }

  double value;
  double upper;
  double lower = 0;
};

/// The regularized incomplete gamma function, or its complement: DLMF 8.7.1 below the mean, and 8.9.2 above.
__device__ __noinline__ inline double incomplete_gamma(double a, double x, double complement) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || ::isinf(a)))) return not_a_number();
  if (x == 0 || ::isinf(a)) return complement;
  if (a == 0 || ::isinf(x)) return 1 - complement;
  const double scale = ::exp(a * ::log(x) - x - ::lgamma(a));
  if (x < a + 1) {
    double term = 1 / a;
    double sum = term;
    for (int k = 1; term > 1e-17 * sum && k < Fraction::most_terms; ++k) sum += term *= x / (a + k);
    return complement != 0 ? 1 - scale * sum : scale * sum;
  }
  Fraction fraction(x + 1 - a);
  for (int k = 1; k < Fraction::most_terms && !fraction.extend(k * (a - k), x + 2 * k + 1 - a);) ++k;
  return complement != 0 ? scale / fraction.value : 1 - scale / fraction.value;
}

/// The regularized incomplete beta function, by DLMF 8.17.22 on the side where that converges fast.
__device__ __noinline__ inline double incomplete_beta(double a, double b, double x) {
  if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) return not_a_number();
  if (x == 0 || x == 1) return x;
  const double scale = ::exp(a * ::log(x) + b * ::log1p(-x) + ::lgamma(a + b) - ::lgamma(a) - ::lgamma(b));
  const bool is_mirrored = x > (a + 1) / (a + b + 2);
  const double p = is_mirrored ? b : a;
  const double q = is_mirrored ? a : b;
  const double y = is_mirrored ? 1 - x : x;
  Fraction fraction(1);
  for (int m = 0; m < Fraction::most_terms; ++m) {
    if (m != 0) fraction.extend(m * (q - m) * y / ((p + 2 * m - 1) * (p + 2 * m)), 1);
    if (fraction.extend(-(p + m) * (p + q + m) * y / ((p + 2 * m) * (p + 2 * m + 1)), 1)) break;
  }
  const double part = scale / (p * fraction.value);
  return is_mirrored ? 1 - part : part;
}

/// The exponential integral: DLMF 6.6.2 up to 1, and 6.9.1 beyond.
__device__ __noinline__ inline double exp1(double x) {
  if (!(x > 0) || ::isinf(x)) return x == 0 ? infinity() : x > 0 ? 0 : not_a_number();
  if (x <= 1) {
    double power = 1;
    double sum = 0;
    for (int k = 1; k < 20; ++k) sum -= (power *= -x / k) / k;
    return sum - 0.5772156649015329 - ::log(x);
  }
  Fraction fraction(x + 1);
  for (int k = 1; k < 1000 && !fraction.extend(-k * k, x + 2 * k + 1);) ++k;
  return ::exp(-x) / fraction.value;
}

/// The complete elliptic integral of the first kind, of one less than its parameter: DLMF 19.8.5.
__device__ __noinline__ inline double ellipkm1(double p) {
  if (!(p > 0) || ::isinf(p)) return p == 0 ? infinity() : p > 0 ? 0 : not_a_number();
  double a = 1;
  double g = ::sqrt(p);
  for (int k = 0; k < 16; ++k) {
    const double mean = (a + g) / 2;
    g = ::sqrt(a * g);
    a = mean;
  }
  return pi / (2 * a);
}

}  // namespace cutwater::kernels::special
