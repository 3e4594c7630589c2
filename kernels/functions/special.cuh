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

CUTWATER_INLINE bool is_whole(double x) { return x == ::floor(x); }
CUTWATER_INLINE bool is_pole(double x) { return x <= 0 && is_whole(x); }

CUTWATER_INLINE double gammaln(double x) { return ::isinf(x) ? x : ::lgamma(x); }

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
  if (is_pole(x)) return x == 0 ? ::copysign(infinity(), -x) : not_a_number();
  double total = x < 0 ? -pi * ::cospi(x) / ::sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 12; x += 1) total -= 1 / x;
  const double u = 1 / (x * x);
  const double tail =
      1. / 12 -
      u * (1. / 120 - u * (1. / 252 - u * (1. / 240 - u * (1. / 132 - u * (691. / 32760 - u / 12)))));
  return total + ::log(x) - 0.5 / x - u * tail;
}

/// A number as the logarithm of its magnitude, and its sign.
struct Logarithm {
  double size;
  double sign;
};

CUTWATER_INLINE double alternating(double n) { return is_whole(n / 2) ? 1 : -1; }
CUTWATER_INLINE double gamma_sign(double x) { return x < 0 ? alternating(::floor(x)) : 1; }

constexpr double stirling_from = 20;

/// What Stirling's formula lacks of `gammaln`: DLMF 5.11.1.
CUTWATER_INLINE double stirling_rest(double x) {
  const double u = 1 / (x * x);
  return (1. / 12 - u * (1. / 360 - u * (1. / 1260 - u * (1. / 1680 - u / 1188)))) / x;
}

/// `gamma(z + m) / gamma(z)`. Far out, the large terms of the two logarithms are cancelled by hand.
__device__ __noinline__ inline Logarithm log_rising(double z, double m) {
  const double top = z + m;
  if (z >= stirling_from && top >= stirling_from && !::isinf(top))
    return {(z - 0.5) * ::log1p(m / z) + m * (::log(top) - 1) + stirling_rest(top) - stirling_rest(z), 1};
  return {::lgamma(top) - ::lgamma(z), gamma_sign(top) * gamma_sign(z)};
}

constexpr int most_factors = 64;

__device__ __noinline__ inline double poch(double z, double m) {
  if (is_whole(m) && ::fabs(m) <= most_factors) {
    double product = 1;
    for (double k = ::fmin(m, 0.0); k < ::fmax(m, 0.0); ++k) product *= z + k;
    return m >= 0 ? product : product == 0 ? infinity() : 1 / product;
  }
  if (is_pole(z + m)) return is_pole(z) ? alternating(m) * ::exp(log_rising(1 - z - m, m).size) : infinity();
  const Logarithm ratio = log_rising(z, m);
  return ratio.sign * ::exp(ratio.size);
}

__device__ __noinline__ inline Logarithm log_beta(double a, double b) {
  if (::isnan(a + b)) return {a + b, 1};
  double sign = 1;
  if (is_pole(a) || is_pole(b)) {  // A pole of `gamma(a + b)` may cancel it.
    const double other = is_pole(a) ? b : a;
    if (!is_whole(other) || a + b > 0) return {infinity(), 1};
    sign = alternating(other);
    if (other <= 0) return {infinity(), sign};
    a = 1 - a - b;
    b = other;
  }
  const double less = ::fmin(a, b);
  const Logarithm divisor = log_rising(::fmax(a, b), less);
  return {::lgamma(less) - divisor.size, sign * gamma_sign(less) * divisor.sign};
}

CUTWATER_INLINE double betaln(double a, double b) { return log_beta(a, b).size; }

__device__ __noinline__ inline double beta(double a, double b) {
  if (a > 0 && b > 0 && a + b < 170) return ::tgamma(a) / ::tgamma(a + b) * ::tgamma(b);
  const Logarithm value = log_beta(a, b);
  return value.sign * ::exp(value.size);
}

__device__ __noinline__ inline double binom(double n, double k) {
  if (::isnan(n + k) || (n < 0 && is_whole(n))) return not_a_number();
  if (is_pole(k + 1) || is_pole(n - k + 1)) return 0;
  if (is_whole(n) && is_whole(k)) k = ::fmin(k, n - k);
  if (!is_whole(k) || k > most_factors) return 1 / ((n + 1) * beta(n - k + 1, k + 1));
  double product = 1;
  for (int i = 0; i < k; ++i) product = product * (n - i) / (i + 1);
  return is_whole(n) ? ::rint(product) : product;
}

/// The sum of `(q + k)^-s`, by the Euler-Maclaurin formula, which also continues it below `s = 1`.
__device__ __noinline__ inline double power_sum(double s, double q) {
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

CUTWATER_INLINE double hurwitz_zeta(double s, double q) {
  if (s == 1 || (s > 1 && is_pole(q))) return infinity();
  return s > 1 && q > -1e6 && (q > 0 || is_whole(s)) ? power_sum(s, q) : not_a_number();
}

/// For negative numbers, by the reflection DLMF 25.4.2.
__device__ __noinline__ inline double riemann_zeta(double s) {
  if (s > -0.5) return power_sum(s, 1);
  const double sine = ::sinpi(s / 2);
  return sine == 0 ? 0 : 2 * sine * ::exp(::lgamma(1 - s) + (s - 1) * ::log(2 * pi)) * power_sum(1 - s, 1);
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

/// The logarithm of `x^a exp(-x) / gamma(a)`, without the cancellation near the mean of a large `a`.
CUTWATER_INLINE double log_gamma_density(double a, double x) {
  if (a < stirling_from || x < a / 2) return a * ::log(x) - x - ::lgamma(a);
  const double excess = (x - a) / a;
  return a * (::log1p(excess) - excess) + ::log(a / (2 * pi)) / 2 - stirling_rest(a);
}

/// The regularized incomplete gamma function, or its complement: DLMF 8.7.1 below the mean, and 8.9.2 above.
__device__ __noinline__ inline double incomplete_gamma(double a, double x, double complement) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || ::isinf(a)))) return not_a_number();
  if (x == 0 || ::isinf(a)) return complement;
  if (a == 0 || ::isinf(x)) return 1 - complement;
  const double scale = ::exp(log_gamma_density(a, x));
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
/// `rest` is `1 - x`, of which the caller may know more digits.
__device__ __noinline__ inline double incomplete_beta(double a, double b, double x, double rest) {
  if (!(a > 0 && b > 0 && x >= 0 && rest >= 0)) return not_a_number();
  if (x == 0 || rest == 0) return x;
  const double powers = x < rest ? a * ::log(x) + b * ::log1p(-x) : a * ::log1p(-rest) + b * ::log(rest);
  const double scale = ::exp(powers - betaln(a, b));
  const bool is_mirrored = x > (a + 1) / (a + b + 2);
  const double p = is_mirrored ? b : a;
  const double q = is_mirrored ? a : b;
  const double y = is_mirrored ? rest : x;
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
