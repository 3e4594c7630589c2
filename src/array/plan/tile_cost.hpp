#pragma once

#include "array/plan/tile_layout.hpp"

namespace cutwater::detail {

/// How long a tiled kernel keeps each part of the GPU busy, as a multiple of a plain copy's time.
struct TileCost {
  double memory;
  double instructions;
  double banks;

  /// The parts overlap, but not perfectly.
  double time() const;
};

TileCost estimate_cost(const Program& program, const KernelOperand& leader, const TileShape& tile,
                       const TileLayout& layout, const Plan& plan, const DeviceLimits& limits);

}  // namespace cutwater::detail
