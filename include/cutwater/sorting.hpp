#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"
#include "cutwater/reductions.hpp"

// Sorts are stable, and never wait. The order is NumPy's: the two zeros are equal, NaN comes last in
// either direction, and complex numbers go by their real parts and then their imaginary ones.

namespace cutwater {

/// As in `sort(x, {.axis = 0, .descending = true})`.
struct Sorting {
  std::optional<std::int64_t> axis = -1;  ///< If empty, the array is flattened.
  bool descending = false;
};

Array sort(const Array& array, const Sorting& how = {});

/// The int64 positions along the axis that the sorted elements come from.
Array argsort(const Array& array, const Sorting& how = {});

/// The middle element, or the mean of the middle two. Bool and integers give float64. NaN wins, and is also
/// the result for no elements.
Array median(const Array& array, const Over& over = {});

}  // namespace cutwater
