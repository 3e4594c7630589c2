#pragma once

// What the host tells the kernels that place numbers between rising points.

#include "geometry.hpp"

namespace cutwater::kernels {

constexpr int interval_threads = 256;

struct IntervalParameters {
  u64 source;
  u64 points;
  u64 heights;    ///< For interpolating, at each point.
  u64 beyond[2];  ///< For interpolating, the heights before and after them all.
  u64 results;
  i64 count;
  i64 per_block;
  int point_count;
};

}  // namespace cutwater::kernels
