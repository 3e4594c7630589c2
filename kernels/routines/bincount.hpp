#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

struct BinParameters {
  static constexpr int threads = 128;
  static constexpr int unroll = 8;

  u64 labels;
  i64 label_step;  ///< In elements, as is the next.
  u64 weights;
  i64 weight_step;
  u64 totals;
  i64 count;
  int bins;
};

}  // namespace cutwater::kernels
