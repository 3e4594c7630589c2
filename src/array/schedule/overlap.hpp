#pragma once

#include <cstdint>

#include "array/schedule/dataflow.hpp"

namespace cutwater::detail {

/// Some elements of a buffer.
struct ElementSet {
  std::int64_t offset;  ///< In bytes.
  std::int64_t size;    ///< Of an element.
  const Shape& shape;
  const Strides& strides;
};

inline ElementSet elements_of(const Shape& shape, const Reading& reading) {
  return {reading.offset, static_cast<std::int64_t>(size_of(reading.dtype)), shape, reading.strides};
}

/// True only if the two share no byte. It sees that for ranges, and for interleaved views such as two
/// columns.
bool are_disjoint(const ElementSet& a, const ElementSet& b);

/// Whether they have the same elements in the same order.
bool are_identical(const ElementSet& a, const ElementSet& b);

}  // namespace cutwater::detail
