#pragma once

#include <cstddef>
#include <cstdint>

#include "array/plan/program.hpp"

namespace cutwater::detail {

/// The unit in which memory is read and written.
inline constexpr std::int64_t sector_bytes = 32;

inline constexpr std::size_t most_tile_axes = 16;
using TileAxes = SmallVector<std::uint8_t, most_tile_axes>;

/// A box of the iteration space that is made of long runs both in an input and in the output. Each run has
/// its axes fastest first, and all but its last are whole.
struct TileShape {
  SmallVector<std::int64_t, most_tile_axes> lengths;  ///< On every axis.
  TileAxes input_run;
  TileAxes output_run;
  std::int64_t overlap = 0;  ///< Of its length on the output run's last axis, with the tile before it.
  int group = 1;             ///< See kernels::TileGeometry.
  int padding = 0;  ///< Spare bytes of shared memory between input runs, which move them to other banks.

  /// From one tile to the next along `axis`.
  std::int64_t step(std::size_t axis) const {
    return lengths[axis] - (axis == output_run.back() ? overlap : 0);
  }

  /// How many tiles cover `axis`.
  std::int64_t tiles(const Shape& shape, std::size_t axis) const;

  /// The bits of all distances between the starts of an operand's runs along `run`.
  std::int64_t run_steps(const Shape& shape, const KernelOperand& operand, const TileAxes& run) const;

  /// The product of the lengths on `axes`.
  std::int64_t count(const TileAxes& axes) const;
  std::int64_t elements() const;
};

/// The axes that an operand moves along, fastest first.
TileAxes axes_by_speed(const KernelOperand& operand);

/// Whether at least a quarter of what lies between the ends of a run along `axes` belongs to it.
bool is_nearly_dense(const KernelOperand& operand, const TileAxes& axes, const TileShape& tile);

/// A tile of at most `budget` elements, whose runs in the output have about `proportion` times the bytes of
/// those in `input`.
TileShape choose_tile(const Program& program, const KernelOperand& input, std::int64_t budget,
                      double proportion);

/// About how many sectors of the output are written in two parts.
double split_sectors(const Program& program, const TileShape& tile);

/// Makes tiles overlap by a sector of the output, if that can keep any from being split.
bool overlap_tiles(const Program& program, TileShape& tile);

}  // namespace cutwater::detail
