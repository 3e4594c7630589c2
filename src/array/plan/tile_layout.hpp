#pragma once

#include <optional>

#include "array/plan/plan.hpp"
#include "array/plan/tile_shape.hpp"

namespace cutwater::detail {

/// Whether reading the operand in the output's order would waste memory traffic or instructions.
bool wants_staging(const Program& program, const KernelOperand& operand);

using SharedStrides = std::array<int, most_tile_axes>;
using TileDigits = SmallVector<kernels::TileDigit, 3 * most_tile_axes>;

/// What the kernel is told of a tile, and of its leading input.
struct TileLayout {
  kernels::TileGeometry geometry;
  TileDigits digits;
  kernels::TileOperand place;
  SharedStrides strides;
};

/// Places a tile in shared memory, and fills `plan` in. It gives nothing if the tile cannot be used.
std::optional<TileLayout> lay_out_tile(const Program& program, const TileShape& tile,
                                       const KernelOperand& leader, Plan& plan);

}  // namespace cutwater::detail
