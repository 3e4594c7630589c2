#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"
#include "routines/sort.hpp"

namespace cutwater::detail {

/// For the parts, if the type is complex.
kernels::KeyCoding key_coding(DType dtype, bool descending = false);

struct SortedRows {
  std::optional<Array> elements;
  std::optional<Array> positions;
};

struct RowSort {
  bool elements = false;
  bool positions = false;
  bool descending = false;
};

/// Sorts along the last axis, and gives at least what is asked for.
SortedRows sort_rows(const Array& array, const RowSort& how);

}  // namespace cutwater::detail
