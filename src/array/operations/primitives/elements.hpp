#pragma once

#include "array/internals.hpp"

// In Python, `x[i, j]` with an integer for every axis is a value, as NumPy's scalars are.

namespace cutwater::detail {

/// A deferred copy of a 0-d array. It refuses writes, since they would not reach the original.
Array element_value(const Array& element);

inline bool is_element_value(const Array& array) noexcept {
  return ArrayInternals::storage(array).is_element;
}

}  // namespace cutwater::detail
