#include <algorithm>
#include <cstdlib>
#include <vector>

#include "array/trace/builder.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// Whether a part is best read in the result's order.
bool runs_along_rows(const Array& part) {
  std::int64_t along = 0;  // The step along the last axis that has one.
  std::int64_t least = INT64_MAX;
  for (std::size_t axis = 0; axis < part.ndim(); ++axis) {
    if (part.shape()[axis] == 1 || part.strides()[axis] == 0) continue;
    along = std::abs(part.strides()[axis]);
    least = std::min(least, along);
  }
  return along <= least;
}

/// One kernel joins a few parts, or has an output for each of several that are alike. It stages no tiles.
bool suits_one_kernel(const std::vector<Array>& parts, DType dtype) {
  const auto is_like_first = [&](const Array& part) { return part.shape() == parts[0].shape(); };
  const bool are_alike =
      parts.size() <= detail::Program::most_outputs && std::ranges::all_of(parts, is_like_first);
  return (detail::has_few_parts(parts.size(), dtype) || are_alike) &&
         std::ranges::all_of(parts, runs_along_rows);
}

Array write_parts(const std::vector<Array>& parts, Array result, std::size_t axis) {
  std::int64_t start = 0;
  for (const Array& part : parts) {
    detail::ArrayInternals::view(result, part.shape(), result.strides(), start * result.strides()[axis])
        .assign(part);
    start += part.shape()[axis];
  }
  return result;
}

}  // namespace

Array concat(std::span<const Array> arrays, std::optional<std::int64_t> axis) {
  if (arrays.empty()) throw ValueError("concat: there are no arrays to join. Pass at least one.");
  if (!axis) {
    std::vector<Array> flat;
    for (const Array& array : arrays) flat.push_back(reshape(array, {-1}));
    return concat(flat, 0);
  }
  const Array& first = arrays.front();
  if (first.ndim() == 0) throw ValueError("concat: 0-d arrays have no axis to be joined along. Use stack.");
  const std::size_t along = detail::checked_axis("concat", *axis, first.ndim());
  Shape shape = first.shape();
  shape[along] = 0;
  DType dtype = first.dtype();
  std::vector<Array> parts;
  for (const Array& array : arrays) {
    Shape others = array.shape();
    if (others.size() == shape.size()) others[along] = shape[along];
    if (others != shape) {
      throw ValueError(cat("concat: the shapes ", first.shape(), " and ", array.shape(),
                           " differ other than on axis ", along, '.'));
    }
    detail::expect_one_device("concat", first, array);
    shape[along] += array.shape()[along];
    dtype = promote_types(dtype, array.dtype());
    checked_bytes(shape, dtype);
    if (array.size() != 0) parts.push_back(array);
  }
  if (parts.size() == 1) return astype(parts.front(), dtype);
  detail::StreamState& stream = detail::stream_for(first);
  if (parts.empty() || !suits_one_kernel(parts, dtype))
    return write_parts(parts, unset_array(stream, dtype, shape), along);

  detail::NodeBuilder builder(stream, detail::NodeKind::concat, dtype, shape, checked_bytes(shape, dtype));
  builder.node().axis = along;
  builder.node().reserve_inputs(parts.size());
  for (const Array& part : parts) builder.add(part, dtype, part.shape()).length = part.shape()[along];
  return builder.finish();
}

Array stack(std::span<const Array> arrays, std::int64_t axis) {
  if (arrays.empty()) throw ValueError("stack: there are no arrays to join. Pass at least one.");
  detail::checked_axis("stack", axis, arrays.front().ndim() + 1);
  std::vector<Array> parts;
  for (const Array& array : arrays) {
    if (array.shape() != arrays.front().shape()) {
      throw ValueError(cat("stack: the shapes ", arrays.front().shape(), " and ", array.shape(),
                           " differ. All must be equal."));
    }
    parts.push_back(expand_dims(array, {axis}));
  }
  return concat(parts, axis);
}

}  // namespace cutwater
