#pragma once

#include <optional>

#include "cutwater/array.hpp"

// Each takes real numbers of any shape, and a vector of rising points. Its result is deferred.

namespace cutwater::detail {

/// The int64 count of the numbers from each point up to the next, where the last interval includes its end.
/// Gives nothing if the points are too many for shared memory, or float64 would round the numbers.
std::optional<Array> count_in_intervals(const Array& numbers, const Array& points);

/// The float64 heights at the numbers of straight lines between the points' heights. Beyond the points they
/// are `left` and `right`, which are 0-d.
Array interpolate(const Array& numbers, const Array& points, const Array& heights, const Array& left,
                  const Array& right);

}  // namespace cutwater::detail
