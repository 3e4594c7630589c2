#pragma once

#include "routines/claims.hpp"

namespace cutwater::kernels {

struct ScatterAxis {
  Divisor length;
  i64 target;  ///< This step and the next are in bytes.
  i64 value;
  i64 index;
};

struct ScatterParameters {
  static constexpr int threads = 256;
  static constexpr int unroll = 4;
  static constexpr int most_axes = 16;

  Claims claims;
  u64 target;
  u64 values;
  i64 count;
  int element_size;  ///< What the offsets count.
  int rank;
  i64 value_step;  ///< From one index's values to the next one's, in bytes, where the axes count places.
  ScatterAxis axes[most_axes];  ///< Fastest first.
};

}  // namespace cutwater::kernels
