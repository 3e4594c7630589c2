#pragma once

#include <cstdint>
#include <string_view>

#include "array/layout.hpp"
#include "cutwater/reductions.hpp"

namespace cutwater::detail {

/// A shape's axes, parted into those that a reduction keeps and those that it runs over.
struct ReducedAxes {
  ReducedAxes(std::string_view operation, const Shape& shape, const Over& over) {
    const std::uint64_t named = axis_set(operation, over.axes, shape.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const auto number = static_cast<std::int64_t>(axis);
      if ((named >> axis & 1) == 0) {
        order.insert(order.begin() + kept_rank++, number);
        result_shape.push_back(shape[axis]);
      } else {
        order.push_back(number);
        reduced |= std::uint64_t{1} << axis;
        count *= shape[axis];
        if (over.keepdims) result_shape.push_back(1);
      }
    }
  }

  Axes order;  ///< The kept axes, then the reduced.
  std::uint8_t kept_rank = 0;
  std::uint64_t reduced = 0;  ///< A bit for each.
  std::int64_t count = 1;     ///< Of the elements that make each result.
  Shape result_shape;
};

}  // namespace cutwater::detail
