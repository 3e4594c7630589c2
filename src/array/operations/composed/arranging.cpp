#include "cutwater/arranging.hpp"

#include <algorithm>
#include <array>

#include "array/operations/parts.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::part_along;

namespace {

Array reversed(const Array& array, std::size_t axis) {
  return flip(array, Axes{static_cast<std::int64_t>(axis)});
}

/// The `width` elements that follow the array's end along an axis, in any mode but `constant`.
Array continuation(const Array& array, std::size_t axis, std::int64_t width, PadMode mode) {
  const std::int64_t length = array.shape()[axis];
  if (width == 0) return part_along(array, axis, 0, 0);
  if (length == 0) {
    throw ValueError(cat("pad: axis ", axis, " of shape ", array.shape(),
                         " has no elements to continue from. Pad it with a constant."));
  }
  if (mode == PadMode::edge || length == 1) {
    Shape shape = array.shape();
    shape[axis] = width;
    return broadcast_to(part_along(array, axis, length - 1, 1), shape);
  }
  const std::int64_t skipped = mode == PadMode::reflect ? 1 : 0;
  const std::int64_t run = length - skipped;
  const Array onwards = part_along(array, axis, skipped, run);
  Array cycle = mode == PadMode::wrap ? onwards : part_along(reversed(array, axis), axis, skipped, run);
  if (width > run) {
    if (mode != PadMode::wrap) cycle = concat(std::array{cycle, onwards}, axis);
    Shape repetitions = Shape::filled(array.ndim(), 1);
    repetitions[axis] = (width - 1) / cycle.shape()[axis] + 1;
    cycle = tile(cycle, repetitions);
  }
  return part_along(cycle, axis, 0, width);
}

Array pad_along(const Array& array, std::size_t axis, const Margin& margin, PadMode mode) {
  if (mode == PadMode::constant) {
    const auto constant = [&](std::int64_t width, const Scalar& value) {
      return detail::constant_along(array, axis, width, value, array.dtype());
    };
    return concat(std::array{constant(margin.before, margin.value_before), array,
                             constant(margin.after, margin.value_after)},
                  axis);
  }
  const Array before = reversed(continuation(reversed(array, axis), axis, margin.before, mode), axis);
  return concat(std::array{before, array, continuation(array, axis, margin.after, mode)}, axis);
}

}  // namespace

Array tile(const Array& array, const Shape& repetitions) {
  if (std::ranges::any_of(repetitions, [](std::int64_t count) { return count < 0; }))
    throw ValueError(cat("tile: the repetitions ", repetitions, " hold a negative number."));
  // Each axis gains an outer one that does not move, and the copy merges the two.
  const std::size_t rank = std::max(array.ndim(), repetitions.size());
  Shape shape;
  Shape paired_shape;
  Strides paired_strides;
  const auto add_axis = [&](std::int64_t length, std::int64_t stride) {
    if (length == 1) return;
    paired_shape.push_back(length);
    paired_strides.push_back(stride);
  };
  for (std::size_t left = rank; left != 0; --left) {
    const std::int64_t count = left <= repetitions.size() ? repetitions[repetitions.size() - left] : 1;
    const std::int64_t length = left <= array.ndim() ? array.shape()[array.ndim() - left] : 1;
    add_axis(count, 0);
    if (left <= array.ndim()) add_axis(length, array.strides()[array.ndim() - left]);
    detail::checked_bytes({count, length}, array.dtype());
    shape.push_back(count * length);
  }
  return reshape(copy(detail::ArrayInternals::view(array, paired_shape, paired_strides)), shape);
}

Array pad(const Array& array, std::span<const Margin> margins, PadMode mode) {
  if (margins.size() != array.ndim() && margins.size() != 1) {
    throw ValueError(cat("pad: there are ", margins.size(), " margins for the shape ", array.shape(),
                         ". Give one for each axis, or one for all."));
  }
  std::optional<Array> result;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const Margin& margin = margins[margins.size() == 1 ? 0 : axis];
    if (margin.before < 0 || margin.after < 0) {
      throw ValueError(cat("pad: the widths (", margin.before, ", ", margin.after,
                           ") hold a negative number. To shorten an axis, slice it."));
    }
    if (margin.before != 0 || margin.after != 0)
      result = pad_along(result.value_or(array), axis, margin, mode);
  }
  return result ? *result : copy(array);
}

std::vector<Array> meshgrid(std::span<const Array> vectors, GridOrder order, bool sparse) {
  const auto axis_of = [&](std::size_t number) {
    return order == GridOrder::xy && number < 2 && vectors.size() > 1 ? 1 - number : number;
  };
  Shape grid = Shape::filled(vectors.size(), 1);
  for (std::size_t number = 0; number < vectors.size(); ++number)
    grid[axis_of(number)] = vectors[number].size();
  std::vector<Array> grids;
  for (std::size_t number = 0; number < vectors.size(); ++number) {
    Shape line = Shape::filled(vectors.size(), 1);
    line[axis_of(number)] = vectors[number].size();
    grids.push_back(copy(broadcast_to(reshape(vectors[number], line), sparse ? line : grid)));
  }
  return grids;
}

}  // namespace cutwater
