#pragma once

#include <optional>

#include "cutwater/array.hpp"

// The `unique` functions give the distinct elements of the flattened array, sorted. They wait for their
// number, and so throw CaptureError in a capture. Positions and counts are int64.

namespace cutwater {

struct Unique {
  Array values;
  std::optional<Array> indices;          ///< Where each value first is.
  std::optional<Array> inverse_indices;  ///< Which value each element is, in the array's shape.
  std::optional<Array> counts;
};

/// What to find beside the values, as in `unique(x, {.counts = true})`.
struct UniqueOptions {
  bool indices = false;
  bool inverse_indices = false;
  bool counts = false;
  bool equal_nan = false;  ///< Take all NaNs as one value.
};

Unique unique(const Array& array, const UniqueOptions& options = {});

inline Array unique_values(const Array& array) { return unique(array).values; }
inline Unique unique_counts(const Array& array) { return unique(array, {.counts = true}); }
inline Unique unique_inverse(const Array& array) { return unique(array, {.inverse_indices = true}); }
inline Unique unique_all(const Array& array) { return unique(array, {true, true, true}); }

/// Whether each of `elements` equals any of `candidates`, or with `invert`, none.
Array isin(const Operand& elements, const Operand& candidates, bool invert = false);

}  // namespace cutwater
