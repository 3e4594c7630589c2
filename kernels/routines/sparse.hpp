#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// Steps count elements.
struct SparseProductParameters {
  static constexpr int threads = 256;

  u64 values;
  i64 value_step;
  u64 columns;
  i64 column_step;
  u64 starts;
  i64 stored;  ///< The length of `values` and `columns`.
  u64 dense;
  i64 dense_steps[2];
  i64 dense_rows;
  u64 result;
  i64 rows;
  i64 width;  ///< Of the dense factor, and of the result.
  int lanes;  ///< The threads that share an element of the result: a power of two, up to a warp.
};

}  // namespace cutwater::kernels
