#include "cutwater/copies.hpp"

#include "array/operations/primitives/elements.hpp"
#include "array/operations/type_rules.hpp"
#include "array/trace/builder.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// One side of a 2-D copy.
Array block_of(const Array& array, std::string_view side, const Block2D& block, std::int64_t stride,
               std::int64_t offset) {
  if (!array.is_contiguous()) {
    throw ValueError(cat("copy2d: ", side, " has the shape ", array.shape(), " and strides ", array.strides(),
                         ", so it is not contiguous. Assign between slices instead."));
  }
  if (block.rows > 0 && block.columns > 0) {
    const __int128_t last_row = offset + static_cast<__int128_t>(block.rows - 1) * stride;
    if (std::min<__int128_t>(offset, last_row) < 0 ||
        std::max<__int128_t>(offset, last_row) + block.columns > array.size()) {
      throw IndexError(cat("copy2d: ", block.rows, " rows of ", block.columns, " elements, ", stride,
                           " apart from offset ", offset, ", reach outside the ", array.size(),
                           " elements of ", side, '.'));
    }
  }
  return as_strided(array, {block.rows, block.columns}, {stride, 1}, offset);
}

}  // namespace

Array astype(const Array& array, DType dtype) {
  detail::check_cast(array.dtype(), dtype);
  detail::StreamState& stream = detail::stream_for(array);
  const std::size_t bytes = checked_bytes(array.shape(), dtype);
  if (bytes == 0) return allocate_array(stream, dtype, array.shape());
  detail::NodeBuilder builder(stream, detail::NodeKind::copy, dtype, array.shape(), bytes);
  builder.add(array, dtype);
  return builder.finish();
}

Array copy(const Array& array) { return astype(array, array.dtype()); }

Array detail::element_value(const Array& element) {
  Array value = copy(element);
  ArrayInternals::storage(value).is_element = true;
  return value;
}

Array ascontiguousarray(const Array& array) { return array.is_contiguous() ? array : copy(array); }

Array to_device(const Array& array, const Device& device) {
  if (array.device() == device) return array;
  const Stream stream = Stream::current(device);
  Array result = allocate_array(detail::Internals::state(stream), array.dtype(), array.shape());
  result.memory().copy_from(ascontiguousarray(array).memory(), stream);
  return result;
}

void copy2d(const Array& dst, const Array& src, const Block2D& block) {
  if (dst.dtype() != src.dtype()) {
    throw TypeError(
        cat("copy2d: dst is ", dst.dtype(), " and src is ", src.dtype(), ". Convert src with astype."));
  }
  block_of(dst, "dst", block, block.dst_stride, block.dst_offset)
      .assign(block_of(src, "src", block, block.src_stride, block.src_offset));
}

}  // namespace cutwater
