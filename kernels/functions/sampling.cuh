#pragma once

// Distributions that need a loop, and that only Python offers. Each element has a key of its own, which is a
// draw of 64 bits. The methods are those of Devroye's "Non-Uniform Random Variate Generation".

#include "distributions.cuh"

namespace cutwater::kernels::sampling {

constexpr double pi = 3.141592653589793;

/// Two independent numbers in (0, 1].
CUTWATER_INLINE Pair<double, double> two_uniform(random::Source& source) {
  const Bits128 bits = source.next();
  return {random::above_zero<double>(bits.low), random::above_zero<double>(bits.high)};
}

/// An angle about zero, by Best and Fisher's wrapped Cauchy envelope.
__device__ __noinline__ inline double vonmises(u64 key, double kappa) {
  random::Source source{key, 0};
  if (!(kappa > 1e-8)) return kappa >= 0 ? pi * (2 * two_uniform(source).first - 1) : kappa;
  if (kappa > 1e6) return random::standard_normal<double>(source.next()) / ::sqrt(kappa);
  const double tau = 1 + ::sqrt(1 + 4 * kappa * kappa);
  const double rho = kappa < 1e-4 ? kappa / 2 : (tau - ::sqrt(2 * tau)) / (2 * kappa);
  const double r = (1 + rho * rho) / (2 * rho);
  for (;;) {
    const auto [u, v] = two_uniform(source);
    const double z = ::cospi(2 * u);
    const double w = (1 + r * z) / (r + z);
    const double y = kappa * (r - w);
    if (y * (2 - y) >= v || ::log(y / v) + 1 >= y)
      return ::copysign(::acos(::fmin(::fmax(w, -1.0), 1.0)), u - 0.5);
  }
}

/// `a` exceeds 1. Values that int64 does not hold are never proposed.
__device__ __noinline__ inline i64 zipf(u64 key, double a) {
  if (!(a < 1025)) return 1;
  random::Source source{key, 0};
  const double b = ::exp2(a - 1);
  const double least = ::pow(0x1p63, 1 - a);
  for (;;) {
    const auto [u, v] = two_uniform(source);
    const double x = ::floor(::pow(least + u * (1 - least), 1 / (1 - a)));
    const double t = ::expm1((a - 1) * ::log1p(1 / x));
    if (x >= 1 && x < 0x1p63 && v * x * t / (b - 1) <= (t + 1) / b) return static_cast<i64>(x);
  }
}

/// The ratio of the probabilities of `k + 1` and `k` good items.
CUTWATER_INLINE double next_odds(double k, double good, double bad, double drawn) {
  return (good - k) * (drawn - k) / ((k + 1) * (bad - drawn + k + 1));
}

/// By inversion, outwards from the mode in turns. That takes about as many steps as the standard deviation.
__device__ __noinline__ inline i64 hypergeometric(u64 key, double good, double bad, double drawn) {
  const double least = ::fmax(drawn - bad, 0.0);
  const double most = ::fmin(drawn, good);
  const double mode = ::fmin(::fmax(::floor((drawn + 1) * (good + 1) / (good + bad + 2)), least), most);
  // The first walk finds the sum of the probabilities relative to the mode's, and the second a share of that.
  double wanted = 1e300;
  for (int walk = 0;; ++walk) {
    double low = mode;
    double high = mode;
    double at_low = 1;
    double at_high = 1;
    double total = 1;
    if (total >= wanted) return static_cast<i64>(mode);
    while (at_low + at_high > 1e-18) {
      at_high = high < most ? at_high * next_odds(high++, good, bad, drawn) : 0;
      if ((total += at_high) >= wanted) return static_cast<i64>(high);
      at_low = low > least ? at_low / next_odds(--low, good, bad, drawn) : 0;
      if ((total += at_low) >= wanted) return static_cast<i64>(low);
    }
    if (walk == 1) return static_cast<i64>(mode);
    random::Source source{key, 0};
    wanted = total * two_uniform(source).first;
  }
}

}  // namespace cutwater::kernels::sampling
