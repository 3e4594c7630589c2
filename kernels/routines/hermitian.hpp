#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// Dense half spectra of the shape (signals, planes, rows, columns).
struct HermitianParameters {
  static constexpr int threads = 256;

  u64 spectra;
  i64 lines;  ///< signals * planes * rows.
  i64 planes;
  i64 rows;
  i64 columns;
  bool has_nyquist;  ///< The last column is its own mirror image, as the first is.
};

}  // namespace cutwater::kernels
