#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cutwater/array.hpp"
#include "cutwater/reductions.hpp"

// Positions are int64. A function whose result's size depends on the values waits for them, and so throws
// CaptureError in a capture.

namespace cutwater {

/// The coordinates of the nonzero elements, in row-major order: one array for each axis. Waits. Throws
/// ValueError for a 0-d array.
std::vector<Array> nonzero(const Array& array);

/// The positions of the nonzero elements in the flattened array. Waits.
Array flatnonzero(const Array& array);

/// The coordinates of the nonzero elements, one element to a row. Waits.
Array argwhere(const Array& array);

Array count_nonzero(const Array& array, const Over& over = {});

/// NumPy's `array[mask]`: the bool mask's axes, which are the array's first, become one that holds what it
/// selects. Waits. Throws IndexError if the shapes do not agree.
Array compress(const Array& array, const Array& mask);

/// Which side of its equals a value goes.
enum class Side : std::uint8_t { left, right };

/// Where each of `values` would go in a 1-d array that is in the order of `sort`, or that the positions in
/// `sorter` put in that order.
Array searchsorted(const Array& array, const Operand& values, Side side = Side::left,
                   const std::optional<Array>& sorter = {});

}  // namespace cutwater
