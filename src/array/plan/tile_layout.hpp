#pragma once

#include <optional>

#include "array/plan/plan.hpp"
#include "array/plan/tile_shape.hpp"

namespace cutwater::detail {

/// Whether reading the operand in the output's order would waste memory traffic or instructions.
bool wants_staging(const Program& program, const KernelOperand& operand);

/// Places a tile in shared memory, fills `plan` in, and gives its estimated time as a multiple of a copy's.
/// It gives nothing if the tile cannot be used.
std::optional<double> lay_out_tile(const Program& program, const TileShape& tile, const KernelOperand& leader,
                                   Plan& plan);

}  // namespace cutwater::detail
