#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// A stack of matrices, with its steps in elements.
struct MatrixStack {
  u64 address;
  i64 matrix;
  i64 row;
  i64 column;
};

/// One thread factorizes each matrix. Results are dense and row-major.
struct TinyParameters {
  /// For larger blocks, the assembler gives the largest kernels few registers, and spills five times as much.
  static constexpr int threads = 32;

  MatrixStack a;
  MatrixStack b;  ///< The right sides of systems.
  u64 results[3];
  u64 failure;  ///< An int64 that starts at zero, and ends as `count` less the first matrix that failed.
  i64 count;
  int columns;  ///< Of `b`, or of the left singular vectors.
};

}  // namespace cutwater::kernels
