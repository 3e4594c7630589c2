#pragma once

// Floating-point functions as a GPU has them, written without branches so that they vectorise.

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/host.hpp"
#include "backend/cpu/lanes/formula.hpp"

namespace cutwater::backend::cpu {

constexpr u32 canonical_nan = 0x7fffffff;

/// A GPU's single-precision units give one NaN, whatever went in. Its double-precision units pass payloads
/// on.
template <class T>
T canonical(T value) {
  if constexpr (sizeof(T) == 4) return std::isnan(value) ? from_lane<float>(canonical_nan) : value;
  return value;
}

/// The host's `result` of arithmetic on the `sources`, with the NaN that a GPU would give.
template <class T, class... Sources>
T with_gpus_nan(T result, Sources... sources) {
  if constexpr (sizeof(T) == 4 || host_has_gpus_nan) {
    return canonical(result);
  } else {
    constexpr u64 quiet = u64{1} << 51;
    u64 nan = u64{0xfff8} << 48;
    ((nan = std::isnan(sources) ? to_lane(sources) | quiet : nan), ...);
    return std::isnan(result) ? from_lane<T>(nan) : result;
  }
}

template <class T>
T real_sum(T a, T b) {
  return with_gpus_nan(a + b, a, b);
}

inline float rectified(float a) { return a <= 0 ? 0 : a; }

inline float f16_to_float(u32 half) {
  const u32 magnitude = half & 0x7fff;
  const u32 subnormal = to_lane(static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-24F);
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
  const u32 bits = (magnitude < 0x400 ? subnormal : normal) | (half & 0x8000) << 16;
  return from_lane<float>(magnitude > 0x7c00 ? canonical_nan : bits);
}

inline u32 float_to_f16(float value) {
  const u32 bits = to_lane(value);
  const u32 magnitude = bits & 0x7fffffff;
  // Adding a half leaves the multiples of 2^-24 in the low bits, rounded.
  const u32 subnormal = to_lane(from_lane<float>(magnitude) + 0.5F) - to_lane(0.5F);
  const u32 normal = std::min((magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13, 0x7c00U);
  const u32 half = (magnitude < 113U << 23 ? subnormal : normal) | (bits >> 16 & 0x8000);
  return magnitude > 0x7f800000 ? 0x7fff : half;
}

inline float bf16_to_float(u32 half) { return from_lane<float>(half << 16); }

inline u32 float_to_bf16(float value) {
  const u32 bits = to_lane(value);
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// `value + error` as a float whose last bit is set if it is inexact. Rounding that again to a half type
/// gives the same as rounding once.
inline float round_to_odd(double value, double error) {
  const auto nearest = static_cast<float>(value);
  const double excess = (value - nearest + error) * std::copysign(1.0, value);
  const u32 bits = to_lane(nearest);
  const u32 toward_zero = excess < 0 ? bits - 1 : bits;
  return from_lane<float>(excess < 0 || excess > 0 ? toward_zero | 1 : bits);
}

/// For operands that came from half types, whose product is exact in a double.
inline float fused_to_odd(float a, float b, float c) {
  const double product = static_cast<double>(a) * b;
  const double sum = product + c;
  const double part = sum - product;
  return round_to_odd(sum, (product - (sum - part)) + (c - part));
}

inline float approximate_exp2(float x) {
  constexpr float rounder = 0x1.8p23F;
  const float bounded = x < -160.0F ? -160.0F : x > 130.0F ? 130.0F : x;
  const float shifted = bounded + rounder;
  const float f = bounded - (shifted - rounder);
  // The Taylor series of 2^f, for f within a half of zero.
  float series = 1.52527338e-5F;
  series = series * f + 1.54035304e-4F;
  series = series * f + 1.33335581e-3F;
  series = series * f + 9.61812911e-3F;
  series = series * f + 5.55041087e-2F;
  series = series * f + 2.40226507e-1F;
  series = series * f + 6.93147181e-1F;
  // Two factors reach the subnormal numbers, and infinity.
  const auto exponent = static_cast<s32>(to_lane(shifted) - to_lane(rounder));
  const auto power = [](s32 n) { return from_lane<float>((static_cast<u32>(n) + 127) << 23); };
  return canonical((series * f + 1) * power(exponent >> 1) * power(exponent - (exponent >> 1)));
}

inline float approximate_log2(float x) {
  const bool tiny = x < 0x1p-126F;
  const u32 bits = to_lane(x * (tiny ? 0x1p24F : 1.0F));
  const s32 exponent = static_cast<s32>(bits - to_lane(0.70710678F)) >> 23;
  const auto m = from_lane<float>(bits - (static_cast<u32>(exponent) << 23));
  // log2(m) is a multiple of the inverse hyperbolic tangent of s, for m within a factor of root 2 of 1.
  const float s = (m - 1) / (m + 1);
  const float t = s * s;
  const float series =
      (((0.32059890F * t + 0.41219858F) * t + 0.57707802F) * t + 0.96179669F) * t + 2.88539008F;
  const float finite = series * s + static_cast<float>(exponent - (tiny ? 24 : 0));
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float positive = x == infinity ? x : finite;
  return x > 0 ? positive : x == 0 ? -infinity : from_lane<float>(canonical_nan);
}

}  // namespace cutwater::backend::cpu
