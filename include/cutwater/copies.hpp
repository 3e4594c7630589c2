#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "cutwater/array.hpp"

// Results are row-major and, like those of other operations, deferred.

namespace cutwater {

Array copy(const Array& array);

/// The array itself if it is contiguous, else a copy.
Array ascontiguousarray(const Array& array);

/// A copy as another type. Reals truncate to integers; NaN gives 0, and a value that int64 and uint64
/// cannot hold gives their nearest. Integers then wrap. Throws TypeError if an imaginary part would be lost.
Array astype(const Array& array, DType dtype);

/// The array itself if it is on `device`, else a copy there. Between a GPU and a CPU device, a copy waits.
Array to_device(const Array& array, const Device& device);

/// Joins arrays along an axis, or flattened where `axis` is empty.
Array concat(std::span<const Array> arrays, std::optional<std::int64_t> axis = 0);

/// Joins arrays of one shape along a new axis.
Array stack(std::span<const Array> arrays, std::int64_t axis = 0);

/// Where a block of rows lies in each of two contiguous arrays, in elements.
struct Block2D {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t dst_stride = 0;
  std::int64_t src_stride = 0;
  std::int64_t dst_offset = 0;
  std::int64_t src_offset = 0;
};

/// Copies a block between two contiguous arrays of one type, in one launch.
/// Throws IndexError if it reaches outside either.
void copy2d(const Array& dst, const Array& src, const Block2D& block);

}  // namespace cutwater
