#pragma once

// The tiles of kernels/halo.cuh, which runs several periods of a stencil's loop in one pass.

#include <array>
#include <optional>
#include <vector>

#include "array/plan/plan.hpp"
#include "halo.hpp"

namespace cutwater::detail {

/// Fewer points are one tile, and too little work to repay a kernel of their own.
inline constexpr std::int64_t least_halo_points = 1 << 13;

/// Rows, then columns.
template <class T>
using PerAxis = std::array<T, 2>;

/// One kernel of the period.
struct HaloPhase {
  std::vector<kernels::HaloOperand> operands;  ///< The outputs, then the inputs.
  std::vector<Instruction> instructions;
  std::vector<Value> results;
  std::size_t scalars = 0;
};

/// What each period of a loop does to its planes.
struct HaloPattern {
  /// How far an operand may be from its cell. Beyond that a tile would be mostly margin.
  static constexpr int most_distance = 4;

  std::size_t positions() const noexcept;
  std::size_t scalars() const noexcept;

  std::vector<kernels::PlaneClass> planes;
  std::vector<HaloPhase> phases;
  PerAxis<bool> wraps{};
  int rank = 2;  ///< With 1, the space has one row.
};

/// All that the kernel specialises on, besides its pattern.
struct HaloTile {
  int rows() const noexcept { return threads / columns * cells; }

  int threads = 0;
  int columns = 0;
  int cells = 0;         ///< Of each thread.
  int room = 0;          ///< The bytes before the first plane, and after the last.
  int most_periods = 0;  ///< For which the parameters have numbers.
};

struct HaloPlan {
  HaloTile tile;
  int periods = 0;  ///< The number in one launch that is fastest.
  std::size_t shared = 0;
};

/// It is empty where a kernel for each phase is as fast. `arithmetic` is the instructions of a cell's period.
std::optional<HaloPlan> plan_halo(const HaloPattern& pattern, const PerAxis<std::int64_t>& space,
                                  int arithmetic, const DeviceLimits& limits);

struct HaloGrid {
  kernels::HaloGeometry geometry;
  std::int64_t blocks = 0;
};

/// It is empty if so many periods leave too little of a tile.
std::optional<HaloGrid> lay_tiles(const HaloPattern& pattern, const HaloTile& tile,
                                  const PerAxis<std::int64_t>& space, int periods);

}  // namespace cutwater::detail
