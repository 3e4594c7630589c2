#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/shape.hpp"

namespace cutwater::detail {

/// An offset, in elements, for each point of a kernel's iteration space.
struct Placement {
  std::int64_t offset = 0;
  Strides strides;
  Shape shifts;  ///< If not empty, what is first added to each coordinate, modulo the length of its axis.

  friend bool operator==(const Placement&, const Placement&) = default;
};

/// A range of one axis of the space, counted after a shift.
struct Range {
  std::size_t axis = 0;
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t shift = 0;

  friend bool operator==(const Range&, const Range&) = default;
};

/// The points of the space at which one part of a concatenation is wanted. Elsewhere its offsets mean
/// nothing. It has at most one range for each axis.
using Region = SmallVector<Range, 3>;

/// Pushes a view down through a pending value. `placement` gives, for each point of `space`, a row-major
/// position in an array of `shape`; the result gives the same element's offset under `strides`. It is empty
/// where no fixed steps do that, as when a transpose is flattened.
std::optional<Placement> compose(const Shape& space, const Placement& placement, const Shape& shape,
                                 const Strides& strides);

/// The same, where only the points of `region` matter.
std::optional<Placement> compose(const Shape& space, const Region& region, const Placement& placement,
                                 const Shape& shape, const Strides& strides);

}  // namespace cutwater::detail
