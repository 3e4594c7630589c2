#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "cutwater/scalar.hpp"

namespace cutwater {

void append(std::string& text, const Scalar& number);

/// `number.to_bits(dtype)`, or an OverflowError or TypeError that names both.
std::uint64_t bits_as(const Scalar& number, DType dtype);

/// One element of any type, in the low bytes.
using ElementBits = std::array<std::uint64_t, 2>;

/// As `bits_as` and `Scalar::from_bits`, for complex types too.
ElementBits element_as(const Scalar& number, DType dtype);
Scalar from_element(const ElementBits& bits, DType dtype) noexcept;

}  // namespace cutwater
