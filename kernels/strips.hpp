#pragma once

// What the planner tells strips.cuh. The host and the device both compile this file.

#include "geometry.hpp"

namespace cutwater::kernels {

/// How one axis is shared out.
struct StripAxis {
  Divisor blocks;
  Divisor threads;  ///< Of each block.
  i64 share;        ///< The coordinates that a block takes: one a thread, or more on the axis that it walks.
};

struct StripWalk {
  int axis;
  int step;
  /// A bit for each of the first operands whose offset rises by one step from thread to thread, even where a
  /// strip goes on into the next row.
  u64 even_operands;
};

}  // namespace cutwater::kernels
