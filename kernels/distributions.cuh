#pragma once

// Each distribution is a pure function of a key, the element's place in the generator's sequence, and its
// parameters. Those with a rejection loop are long, so a kernel's lanes share one copy of them.

#include "philox.hpp"
#include "scaling.cuh"

namespace cutwater::kernels::random {

/// One element's own random bits, as many as it needs: the counter's high half numbers them.
struct Source {
  u64 key;
  u64 place;
  u64 used = 0;

  CUTWATER_INLINE Bits128 next() { return philox({place, used++}, key); }
};

/// A multiple of the type's epsilon / 2, in [0, 1).
template <class T>
CUTWATER_INLINE T below_one(u64 bits) {
  if constexpr (is_same<T, float>) {
    return static_cast<float>(static_cast<u32>(bits >> 40)) * 0x1p-24F;
  } else {
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }
}

/// In (0, 1]. It goes down to 2^-64 in either type, so that a logarithm's tail is not cut short.
template <class T>
CUTWATER_INLINE T above_zero(u64 bits) {
  return static_cast<T>(bits | 1) * static_cast<T>(0x1p-64);
}

/// Box and Muller's method.
template <class T>
CUTWATER_INLINE T standard_normal(Bits128 bits) {
  return ::sqrt(-2 * ::log(above_zero<T>(bits.low))) * ::cospi(2 * below_one<T>(bits.high));
}

template <class T>
CUTWATER_INLINE T uniform(u64 key, u64 place, T low, T high) {
  return low + (high - low) * below_one<T>(Source{key, place}.next().low);
}

/// A standard draw is zero only by rounding, so an infinite scale leaves it infinite.
template <class T>
CUTWATER_INLINE T stretched(T draw, T scale) {
  return scale * (::isinf(scale) && draw == 0 ? 1 : draw);
}

template <class T>
CUTWATER_INLINE T from_standard(T draw, T mean, T deviation) {
  // The product may overflow where the sum does not. No draw is as far as 16 deviations from the mean.
  const T unit = exponent_of(deviation) > Format<T>::most_exponent - 4 ? 16 : 1;
  const T shrink = unit == 1 ? 1 : T{0.0625};
  return unit * (mean * shrink + stretched(draw, deviation * shrink));
}

CUTWATER_INLINE double normal(u64 key, u64 place, double mean, double deviation) {
  return from_standard(standard_normal<double>(Source{key, place}.next()), mean, deviation);
}

/// One block of Philox has the bits for four uniform or normal floats: those whose places differ only in
/// their last two bits. A thread keeps the rest of the latest four, since it is likely to want the next
/// place.
struct Four {
  u64 key = 0;
  u64 next = 0;  ///< The place of `values[0]`, unless that starts another four.
  float values[4] = {};

  /// `fill` makes the values from the bits. The `kind` keeps those apart from any other draw's.
  template <class Fill>
  CUTWATER_INLINE float at(u64 wanted_key, u64 place, u64 kind, const Fill& fill) {
    const auto within = static_cast<u32>(place) % 4;
    if (wanted_key != key || place != next || within == 0) {
      fill(philox({place / 4, kind << 62}, wanted_key), values);
      if (within >= 2) values[0] = values[2], values[1] = values[3];
      if (within % 2 != 0) take();
    }
    key = wanted_key;
    next = place + 1;
    return take();
  }

  CUTWATER_INLINE float take() {
    const float first = values[0];
    values[0] = values[1], values[1] = values[2], values[2] = values[3];
    return first;
  }
};

CUTWATER_INLINE float uniform_in_fours(Four& four, u64 key, u64 place, float low, float high) {
  return low + (high - low) * four.at(key, place, 1, [](Bits128 bits, float* values) {
    values[0] = below_one<float>(bits.low << 32);
    values[1] = below_one<float>(bits.low);
    values[2] = below_one<float>(bits.high << 32);
    values[3] = below_one<float>(bits.high);
  });
}

/// Both of Box and Muller's values. The angle takes 24 bits and the radius 40, which reach 7.5 deviations.
CUTWATER_INLINE void two_normals(u64 bits, float* values) {
  float radius = ::fabsf(2 * ::logf(above_zero<float>(bits >> 24 << 24 | 1 << 23)));
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(radius));
  // From -pi to pi, the hardware's sines are within 4e-7, which is about the step between two angles.
  const float angle = 6.2831853F * (below_one<float>(bits << 40) - 0.5F);
  values[0] = radius * __cosf(angle);
  values[1] = radius * __sinf(angle);
}

CUTWATER_INLINE float normal_in_fours(Four& four, u64 key, u64 place, float mean, float deviation) {
  const float draw = four.at(key, place, 2, [](Bits128 bits, float* values) {
    two_normals(bits.low, values);
    two_normals(bits.high, values + 2);
  });
  return from_standard(draw, mean, deviation);
}

template <class T>
CUTWATER_INLINE T exponential(u64 key, u64 place, T scale) {
  return stretched(::fabs(::log(above_zero<T>(Source{key, place}.next().low))), scale);
}

/// Scales a fraction of 128 bits, so no value is likelier than another by more than one part in 2^64.
CUTWATER_INLINE u64 integers(u64 key, u64 place, u64 low, u64 high, u64 endpoint) {
  const Bits128 bits = Source{key, place}.next();
  const u64 count = high - low + endpoint;
  if (count == 0) return low + bits.low;  // All 2^64 values.
  const u64 rest = bits.low * count;
  return low + __umul64hi(bits.low, count) + (rest + __umul64hi(bits.high, count) < rest ? 1 : 0);
}

/// Item `place - start` of a shuffle of `count` numbers: a Feistel network over 2^(2 half) of them, applied
/// until it gives one that is in range.
__device__ __noinline__ inline u64 shuffled(u64 key, u64 place, u64 start, u64 count, u64 half) {
  const u64 mask = (u64{1} << half) - 1;
  u64 number = place - start;
  do {
#pragma unroll 1
    for (u64 round = 0; round < 8; ++round) {
      const u64 right = number & mask;
      number = right << half | (((number >> half) + philox({start, round << 32 | right}, key).low) & mask);
    }
  } while (number >= count);
  return number;
}

/// A gamma variate is `factor * exp(logarithm / shape)`. They stay apart since a small shape's underflows.
struct Gamma {
  double factor;
  double logarithm;
};

/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000). NaN passes the first test.
__device__ __noinline__ inline Gamma standard_gamma(Source source, double shape) {
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  const double c = 1 / ::sqrt(9 * d);
  while (true) {
    const double x = standard_normal<double>(source.next());
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const Bits128 bits = source.next();
    const double u = above_zero<double>(bits.low);
    const double v = root * root * root;
    if (u < 1 - 0.0331 * (x * x) * (x * x) || ::log(u) < x * x / 2 + d * (1 - v + ::log(v)))
      return {d * v, shape < 1 ? ::log(above_zero<double>(bits.high)) : 0};
  }
}

CUTWATER_INLINE double gamma(u64 key, u64 place, double shape, double scale) {
  const Gamma x = standard_gamma({key, place}, shape);
  if (shape == 0 || scale == 0) return ::isnan(shape + scale) ? shape + scale : 0;
  if (::isinf(scale) && !::isnan(shape)) return scale;
  // The exponential may underflow by itself, and the scale overflow with the factor, where the whole does
  // not.
  const double root = shape < 1 ? ::exp(x.logarithm / shape / 2) : 1;
  return scale * root * (x.factor * root);
}

CUTWATER_INLINE double chisquare(u64 key, u64 place, double degrees) {
  return gamma(key, place, degrees / 2, 2);
}

CUTWATER_INLINE double beta(u64 key, u64 place, double a, double b) {
  if (::isinf(a) || ::isinf(b)) return a == b ? 0.5 : 1 / (1 + b / a);
  const Gamma x = standard_gamma({key, place}, a);
  const Gamma y = standard_gamma({key, place, u64{1} << 32}, b);
  // With tiny shapes both exponents may be infinite, so they are subtracted in units of the smaller's.
  const double least = ::fmin(a, b);
  const double gap = (y.logarithm * (least / b) - x.logarithm * (least / a)) / least;
  return x.factor / 2 / (x.factor / 2 + y.factor / 2 * ::exp(gap));  // Halves have a finite sum.
}

/// The logarithm of a Poisson probability. Stirling's series lets the large terms cancel before rounding.
__device__ __noinline__ inline double log_poisson(double k, double mean) {
  if (k < 16) {
    double probability = 1;
    for (int i = 1; i <= k; ++i) probability *= mean / i;
    return ::log(probability) - mean;
  }
  const double r = 1 / (k * k);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / k;
  return (k - mean) - k * ::log1p((k - mean) / mean) - ::log(6.283185307179586 * k) / 2 - series;
}

/// Below this mean, counts are found by walking up the distribution. No draw can tell the tail that lies
/// beyond `longest_walk` from rounding.
constexpr double least_mean_for_rejection = 10;
constexpr i64 longest_walk = 64;

/// Hörmann, "The transformed rejection method for generating Poisson random variables" (1993).
__device__ __noinline__ inline i64 poisson(u64 key, u64 place, double mean) {
  Source source{key, place};
  if (mean < least_mean_for_rejection) {
    double rest = below_one<double>(source.next().low);
    i64 k = 0;
    for (double mass = ::exp(-mean); rest >= mass && k < longest_walk; mass *= mean / ++k) rest -= mass;
    return k;
  }
  const double b = 0.931 + 2.53 * ::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const Bits128 bits = source.next();
    const double u = below_one<double>(bits.low) - 0.5;
    const double v = above_zero<double>(bits.high);
    const double edge = 0.5 - ::fabs(u);
    const double k = ::floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return cast<i64>(k);
    if (k < 0) continue;
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (::log(v * hat) <= log_poisson(k, mean)) return cast<i64>(k);
  }
}

/// For `p` up to a half. Hörmann, "The generation of binomial random variates" (1993).
CUTWATER_INLINE i64 rarer_outcomes(Source source, double n, double p) {
  const double q = 1 - p;
  if (n * p < least_mean_for_rejection) {
    double rest = below_one<double>(source.next().low);
    i64 k = 0;
    for (double mass = ::exp(n * ::log1p(-p)); rest >= mass && k < n && k < longest_walk; ++k) {
      rest -= mass;
      mass *= (n - k) * p / ((k + 1) * q);
    }
    return k;
  }
  // Two Poisson counts with a given sum are binomial.
  const auto log_mass = [&](double k) { return log_poisson(k, n * p) + log_poisson(n - k, n * q); };
  const double deviation = ::sqrt(n * p * q);
  const double b = 1.15 + 2.53 * deviation;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  while (true) {
    const Bits128 bits = source.next();
    const double u = below_one<double>(bits.low) - 0.5;
    const double v = above_zero<double>(bits.high);
    const double edge = 0.5 - ::fabs(u);
    const double k = ::floor((2 * a / edge + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return cast<i64>(k);
    const double hat = (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b);
    if (::log(v * hat) <= log_mass(k) - log_mass(::floor((n + 1) * p))) return cast<i64>(k);
  }
}

__device__ __noinline__ inline i64 binomial(u64 key, u64 place, i64 n, double p) {
  const i64 k = rarer_outcomes({key, place}, static_cast<double>(n), p > 0.5 ? 1 - p : p);
  return p > 0.5 ? n - k : k;
}

}  // namespace cutwater::kernels::random
