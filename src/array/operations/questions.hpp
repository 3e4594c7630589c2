#pragma once

#include <cstdint>

#include "core/numbers/scalar_bits.hpp"
#include "cutwater/reductions.hpp"

// What the host asks of an array's values. Each waits for them.

namespace cutwater::detail {

/// The only element of a bool or integer array.
inline std::int64_t integer_in(const Array& array) {
  return static_cast<std::int64_t>(bits_as(array.item(), DType::int64));
}

inline bool holds_everywhere(const Array& condition) { return integer_in(all(condition)) != 0; }
inline bool holds_anywhere(const Array& condition) { return integer_in(any(condition)) != 0; }

}  // namespace cutwater::detail
