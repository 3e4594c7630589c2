#pragma once

#include <cstdint>

#include "cutwater/dtype.hpp"

namespace cutwater {

struct FloatInfo {
  DType dtype;
  int bits;
  int fraction_bits;
  double eps;  ///< The step from 1 to the next number.
  double max;
  double min;  ///< The most negative number.
  double smallest_normal;
  double smallest_subnormal;
};

/// The limits of a floating type, or of a complex type's parts. Throws TypeError for any other.
FloatInfo finfo(DType dtype);

struct IntegerInfo {
  DType dtype;
  int bits;
  std::int64_t min;
  std::uint64_t max;
};

/// Throws TypeError unless the type is an integer's.
IntegerInfo iinfo(DType dtype);

enum class Casting : std::uint8_t {
  no,         ///< Only to the same type.
  safe,       ///< To a type that both promote to.
  same_kind,  ///< Never to a lower one of bool, unsigned, signed, floating and complex.
  unsafe,     ///< To any type.
};

bool can_cast(DType from, DType to, Casting casting = Casting::safe);

}  // namespace cutwater
