#pragma once

#include <cstdint>

namespace cutwater {

/// An IEEE 754 binary16 value on the host. It converts, to nearest even, and has no arithmetic.
struct Float16 {
  std::uint16_t bits = 0;

  Float16() = default;
  explicit Float16(double value) noexcept;
  explicit operator float() const noexcept;
};

/// A bfloat16 value on the host. It converts, to nearest even, and has no arithmetic.
struct BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(double value) noexcept;
  explicit operator float() const noexcept;
};

}  // namespace cutwater
