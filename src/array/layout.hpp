#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cutwater/dtype.hpp"
#include "cutwater/shape.hpp"

// Arithmetic on shapes and strides, with no memory behind them.

namespace cutwater::detail {

/// Writes a shape as Python does: "(3,)".
void append(std::string& text, const Shape& shape);

/// For a shape that is known to be valid.
inline std::int64_t element_count(const Shape& shape) noexcept {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  return count;
}

/// The bytes of a row-major array. Throws ValueError for a negative length, or too many axes or elements.
std::size_t checked_bytes(const Shape& shape, DType dtype);

inline void set_dense_strides(Strides& strides, const Shape& shape) {
  strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
}

inline Strides dense_strides(const Shape& shape) {
  Strides strides;
  set_dense_strides(strides, shape);
  return strides;
}

inline bool is_dense(const Shape& shape, const Strides& strides) noexcept {
  bool dense = true;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    dense = dense && (strides[axis] == stride || shape[axis] == 1);
  }
  return dense || stride == 0;
}

/// The lowest and highest offsets of a layout that has elements.
struct Reach {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};
Reach reach_of(const Shape& shape, const Strides& strides) noexcept;

/// The elements of a layout, not counting the repeats along broadcast axes.
std::int64_t distinct_elements(const Shape& shape, const Strides& strides) noexcept;

/// False only where no two elements share a place.
bool may_overlap_itself(const Shape& shape, const Strides& strides);

/// What two shapes broadcast to. Throws ValueError, naming `operation`, if they do not.
Shape common_shape(std::string_view operation, const Shape& a, const Shape& b);

/// The strides that give the same elements the shape `target`, if they broadcast to it.
std::optional<Strides> broadcast_strides(const Shape& shape, const Strides& strides, const Shape& target);

/// The strides that give the same elements, in row-major order, the shape `target`, if there are any.
std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides, const Shape& target);

/// An axis as a number from 0. Throws IndexError, naming `operation`, if there is no such one.
std::size_t checked_axis(std::string_view operation, std::int64_t axis, std::size_t rank);

/// One bit for each of the axes, or for every axis. Throws ValueError if one is repeated.
std::uint64_t axis_set(std::string_view operation, const std::optional<Axes>& axes, std::size_t rank);

}  // namespace cutwater::detail
