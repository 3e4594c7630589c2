#pragma once

#include <cstdint>

#include "cutwater/array.hpp"

// Finite differences along one axis. They are deferred.

namespace cutwater {

/// Each element less the one before it, taken `order` times. Of bools, whether the two differ.
Array diff(const Array& array, std::int64_t axis = -1, std::int64_t order = 1);

/// The slope at points `spacing` apart: central differences, and at the ends one-sided ones of order 1 or 2.
/// Bool and integers give float64.
Array gradient(const Array& array, std::int64_t axis, double spacing = 1, std::int64_t edge_order = 1);

}  // namespace cutwater
