#pragma once

#include <cstdint>
#include <string>

#include "cutwater/scalar.hpp"

namespace cutwater {

void append(std::string& text, const Scalar& number);

/// `number.to_bits(dtype)`, or an OverflowError that names both.
std::uint64_t bits_as(const Scalar& number, DType dtype);

}  // namespace cutwater
