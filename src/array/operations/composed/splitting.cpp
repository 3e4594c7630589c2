#include "cutwater/splitting.hpp"

#include "array/operations/parts.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::checked_axis;
using detail::part_along;

std::vector<Array> unstack(const Array& array, std::int64_t axis) {
  const std::size_t along = checked_axis("unstack", axis, array.ndim());
  std::vector<Array> pieces;
  pieces.reserve(array.shape()[along]);
  for (std::int64_t position = 0; position < array.shape()[along]; ++position)
    pieces.push_back(squeeze(part_along(array, along, position, 1), Axes{axis}));
  return pieces;
}

std::vector<Array> split(const Array& array, std::span<const std::int64_t> cuts, std::int64_t axis) {
  std::vector<Index> indices(checked_axis("split", axis, array.ndim()) + 1, Slice{});
  auto& slice = std::get<Slice>(indices.back());
  std::vector<Array> pieces;
  for (const std::int64_t cut : cuts) {
    slice.stop = cut;
    pieces.push_back(array[indices]);
    slice = {.start = cut};
  }
  pieces.push_back(array[indices]);
  return pieces;
}

std::vector<Array> split(const Array& array, std::int64_t count, std::int64_t axis) {
  const std::int64_t length = array.shape()[checked_axis("split", axis, array.ndim())];
  if (count > 0 && length % count != 0) {
    throw ValueError(
        cat("split: ", length, " elements do not make ", count, " equal pieces. Use array_split."));
  }
  return array_split(array, count, axis);
}

std::vector<Array> array_split(const Array& array, std::int64_t count, std::int64_t axis) {
  const std::size_t along = checked_axis("split", axis, array.ndim());
  if (count <= 0) throw ValueError(cat("split: there cannot be ", count, " pieces. Ask for at least one."));
  const std::int64_t length = array.shape()[along];
  std::vector<Array> pieces;
  if (static_cast<std::uint64_t>(count) > pieces.max_size())
    throw OutOfMemoryError(cat("split: the host cannot hold ", count, " pieces. Ask for fewer."));
  pieces.reserve(count);
  for (std::int64_t number = 0, start = 0; number < count; ++number) {
    pieces.push_back(part_along(array, along, start, length / count + (number < length % count ? 1 : 0)));
    start += pieces.back().shape()[along];
  }
  return pieces;
}

Array sliding_window_view(const Array& array, const Shape& window, const std::optional<Axes>& axes) {
  if (const std::size_t count = axes ? axes->size() : array.ndim(); window.size() != count) {
    throw ValueError(cat("sliding_window_view: the window ", window, " must have a length for each of ",
                         count, " axes. Name the axes that it slides along."));
  }
  Shape shape = array.shape();
  Strides strides = array.strides();
  for (std::size_t i = 0; i < window.size(); ++i) {
    const std::size_t axis = axes ? checked_axis("sliding_window_view", (*axes)[i], array.ndim()) : i;
    if (window[i] < 0 || window[i] > shape[axis]) {
      throw ValueError(
          cat("sliding_window_view: the window ", window, " does not fit in the shape ", array.shape(), '.'));
    }
    shape[axis] -= window[i] - 1;
    shape.push_back(window[i]);
    strides.push_back(array.strides()[axis]);
  }
  return detail::ArrayInternals::view(array, std::move(shape), std::move(strides));
}

}  // namespace cutwater
