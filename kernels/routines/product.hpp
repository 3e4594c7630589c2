#pragma once

// What the kernels of product.cuh are told. The host and the device both compile this file.

#include "geometry.hpp"

namespace cutwater::kernels {

inline constexpr int product_threads = 256;
inline constexpr int product_tile = 64;        ///< The rows, and the columns, that one block computes.
inline constexpr int product_tile_depth = 16;  ///< How much of the summed axis it holds at a time.

/// A stack of matrices. Steps count elements.
struct Factor {
  u64 address;
  i64 matrix_step;
  i64 row_step;
  i64 column_step;
};

/// `a` has `rows` by `depth` elements, and `b` has `depth` by `columns`. Each result is row-major.
struct ProductParameters {
  Factor a;
  Factor b;
  u64 result;
  i64 result_step;
  i64 matrices;
  i64 rows;
  i64 columns;
  i64 depth;

  /// Each row of the grid sums this much of the depth. Where there are several, each writes a result of its
  /// own, `part_step` after the last one's, with half types left as float.
  i64 part_depth;
  i64 part_step;
};

}  // namespace cutwater::kernels
