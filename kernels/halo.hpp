#pragma once

// What the planner tells the kernel of halo.cuh. In each pair of numbers, rows come before columns.

#include "geometry.hpp"

namespace cutwater::kernels {

/// One array's tile in shared memory.
struct PlaneClass {
  unsigned char size;  ///< Of an element.
  /// How many periods its values are older than those of its array's first plane. Older ones follow it.
  unsigned char age = 0;
  bool is_written = false;
  bool reads_inside = false;  ///< It starts with the array's elements in the space,
  bool has_edge = false;      ///< and with those around that, which no step changes.
};

/// Where a step's operand is, from the cell that a thread computes.
struct HaloOperand {
  bool is_position;
  unsigned char number;  ///< Of its plane, or its position.
  signed char distance[2] = {};
};

/// A plane's elements in memory.
struct PlaneMemory {
  u64 source;  ///< Of the element whose coordinates are zero, as is the next.
  u64 target;
  int strides[2];
  int first[2];  ///< The source's elements from here up to `end` may be read.
  int end[2];
  i64 is_stored;
};

/// A number that goes up in steps along the axes. See KernelOperand.
struct HaloPosition {
  i64 start;
  int strides[2];
  int shifts[2];
};

struct HaloGeometry {
  Divisor extents[2];
  Divisor tiles_across;
  int margin[2];  ///< The cells of a tile that come before its own.
  int own[2];     ///< Those that are still right after the last period.
  i64 periods;
};

}  // namespace cutwater::kernels
