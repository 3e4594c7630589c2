#include "cutwater/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace cutwater {
namespace {

/// Rounds once, straight from double: going through float would round twice.
template <int fraction_bits>
std::uint16_t round_to_16_bits(double value) {
  constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  constexpr int infinity = (2 * bias + 1) << fraction_bits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return sign | infinity | 1 << (fraction_bits - 1);
  if (magnitude >= std::ldexp(1.0, bias + 1)) return sign | infinity;
  const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
  const auto significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, fraction_bits - exponent)));
  // The significand's leading one, and any carry out of it, add to the exponent field.
  return sign | (((exponent + bias - 1) << fraction_bits) + significand);
}

}  // namespace

Float16::Float16(double value) noexcept : bits(round_to_16_bits<10>(value)) {}

Float16::operator float() const noexcept {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude =
      std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : fraction + 0x400), exponent - 25);
  if (exponent == 0x1f) {
    magnitude =
        fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

BFloat16::BFloat16(double value) noexcept : bits(round_to_16_bits<7>(value)) {}

BFloat16::operator float() const noexcept { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

}  // namespace cutwater
