#pragma once

#include "cutwater/array.hpp"

// Each works along the last axis, in the order that sorting gives, and sorts where that is the faster way.

namespace cutwater::detail {

/// The elements that sorting would put at `ranks`, which are integers with a last axis of any length, and
/// others that broadcast to the array's. A rank out of range stands for the nearest. If `nan_wins`, all the
/// ranks of a row that has a NaN give NaN.
Array select_in_rows(const Array& array, const Array& ranks, bool nan_wins);

/// The elements, or their positions, in an order that has the sorted one's element at each of `ranks`, with
/// none greater before it and none less after it.
Array partition_rows(const Array& array, const Array& ranks, bool positions);

}  // namespace cutwater::detail
