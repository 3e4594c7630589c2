#pragma once

#include <cstddef>
#include <cstdint>

#include "cutwater/detail/small_vector.hpp"

namespace cutwater {

/// The length of each axis, outermost first.
using Shape = detail::SmallVector<std::int64_t, 4>;

/// The step along each axis, in elements. A step may be negative or zero.
using Strides = Shape;

/// Axis numbers. Negative ones count from the end.
using Axes = Shape;

inline constexpr std::size_t max_rank = 64;

}  // namespace cutwater
