#include "array/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "array/axis_error.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {

void append(std::string& text, const Shape& shape) {
  text += cat('(', join(shape), shape.size() == 1 ? ",)" : ")");
}

std::size_t checked_bytes(const Shape& shape, DType dtype) {
  if (shape.size() > max_rank) {
    throw ValueError(cat("An array cannot have ", shape.size(), " axes. The most is ", max_rank, '.'));
  }
  // An empty array must have valid strides too, so its other lengths count.
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  bool empty = false;
  for (const std::int64_t length : shape) {
    if (length < 0) throw ValueError(cat("The shape ", shape, " has a negative length."));
    if (length == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(bytes, length, &bytes) || bytes >> 62 != 0) {
      throw ValueError(
          cat("The shape ", shape, " is too large: an array of ", dtype, " must be under 2^62 bytes."));
    }
  }
  return empty ? 0 : bytes;
}

Reach reach_of(const Shape& shape, const Strides& strides) noexcept {
  Reach reach;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? reach.lowest : reach.highest) += (shape[axis] - 1) * strides[axis];
  }
  return reach;
}

std::int64_t distinct_elements(const Shape& shape, const Strides& strides) noexcept {
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) count *= strides[axis] != 0 ? shape[axis] : 1;
  return count;
}

bool may_overlap_itself(const Shape& shape, const Strides& strides) {
  Axes order = shape;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return std::abs(strides[axis]); });
  std::int64_t covered = 0;
  for (const std::int64_t axis : order) {
    if (shape[axis] > 1 && std::abs(strides[axis]) <= covered) return true;
    covered += (shape[axis] - 1) * std::abs(strides[axis]);
  }
  return false;
}

Shape common_shape(std::string_view operation, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  std::int64_t* length = result.end() - shorter.size();
  for (const std::int64_t other : shorter) {
    if (*length == 1) *length = other;
    if (*length++ != other && other != 1) {
      throw ValueError(cat(operation, ": the shapes ", a, " and ", b,
                           " do not broadcast. From the last axis back, their lengths must be equal or 1."));
    }
  }
  return result;
}

std::optional<Strides> broadcast_strides(const Shape& shape, const Strides& strides, const Shape& target) {
  if (shape.size() > target.size()) return std::nullopt;
  Strides result = Strides::filled(target.size(), 0);
  const std::size_t added = target.size() - shape.size();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == target[added + axis]) {
      result[added + axis] = strides[axis];
    } else if (shape[axis] != 1) {
      return std::nullopt;
    }
  }
  return result;
}

std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides, const Shape& target) {
  if (is_dense(shape, strides)) return dense_strides(target);
  // From the last axis: `left` elements, `stride` apart, are still to be shared out among the new axes.
  Strides result = target;
  std::size_t source = shape.size();
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (std::size_t axis = target.size(); axis-- > 0;) {
    while (left % target[axis] != 0) {
      if (shape[--source] == 1) continue;
      if (left == 1) stride = strides[source];
      if (strides[source] != left * stride) return std::nullopt;
      left *= shape[source];
    }
    result[axis] = stride;
    stride *= target[axis];
    left /= target[axis];
  }
  return result;
}

std::size_t checked_axis(std::string_view operation, std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw AxisError(cat(operation, ": there is no axis ", axis, " in an array of ", rank, " axes."));
  }
  return axis < 0 ? axis + count : axis;
}

std::uint64_t axis_set(std::string_view operation, const std::optional<Axes>& axes, std::size_t rank) {
  if (!axes) return ~std::uint64_t{0};
  std::uint64_t set = 0;
  for (const std::int64_t axis : *axes) {
    const std::uint64_t bit = std::uint64_t{1} << checked_axis(operation, axis, rank);
    if ((set & bit) != 0) throw ValueError(cat(operation, ": the axes ", *axes, " name one axis twice."));
    set |= bit;
  }
  return set;
}

}  // namespace cutwater::detail
