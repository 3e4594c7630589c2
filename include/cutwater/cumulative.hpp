#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// These run on their line. Half types accumulate in float, and each run gives the same bits.

namespace cutwater {

/// As in `cumulative_sum(x, {.axis = 0, .include_initial = true})`.
struct Cumulation {
  std::optional<std::int64_t> axis;  ///< Needed where the array has more than one.
  std::optional<DType> dtype;        ///< By default, what `sum` gives.
  bool include_initial = false;      ///< Start with the total of no elements: 0 or 1.
};

Array cumulative_sum(const Array& array, const Cumulation& how = {});
Array cumulative_prod(const Array& array, const Cumulation& how = {});

}  // namespace cutwater
