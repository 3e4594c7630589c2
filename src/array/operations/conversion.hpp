#pragma once

#include "cutwater/copies.hpp"

// Unlike `astype`, these give the array itself where it already suits.

namespace cutwater::detail {

inline Array as_type(const Array& array, DType dtype) {
  return array.dtype() == dtype ? array : astype(array, dtype);
}

/// Row-major, too.
inline Array as_dense(const Array& array, DType dtype) {
  return array.dtype() == dtype ? ascontiguousarray(array) : astype(array, dtype);
}

}  // namespace cutwater::detail
