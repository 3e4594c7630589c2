#pragma once

#include <cstdint>

#include "array/trace/builder.hpp"

// Pieces that arrays are joined from.

namespace cutwater::detail {

/// A view of `count` elements from `start` along an axis, which must have them.
inline Array part_along(const Array& array, std::size_t axis, std::int64_t start, std::int64_t count) {
  Shape shape = array.shape();
  shape[axis] = count;
  return ArrayInternals::view(array, std::move(shape), array.strides(), start * array.strides()[axis]);
}

/// One value in the shape of `array`, but for `count` along an axis. Unlike `full`, it is deferred.
inline Array constant_along(const Array& array, std::size_t axis, std::int64_t count, const Scalar& value,
                            DType dtype) {
  Shape shape = array.shape();
  shape[axis] = count;
  const std::size_t bytes = checked_bytes(shape, dtype);
  if (bytes == 0) return allocate_array(stream_for(array), dtype, shape);
  NodeBuilder builder(stream_for(array), NodeKind::copy, dtype, shape, bytes);
  builder.add_number(value, dtype);
  return builder.finish();
}

}  // namespace cutwater::detail
