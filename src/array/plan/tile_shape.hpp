#pragma once

#include <cstddef>
#include <cstdint>

#include "array/plan/program.hpp"

namespace cutwater::detail {

inline constexpr std::size_t most_tile_axes = 16;
using TileAxes = SmallVector<std::uint8_t, most_tile_axes>;

/// A box of the iteration space that is made of long runs both in an input and in the output. Each run has
/// its axes fastest first, and all but its last are whole.
struct TileShape {
  SmallVector<std::int64_t, most_tile_axes> lengths;  ///< On every axis.
  TileAxes input_run;
  TileAxes output_run;

  /// The product of the lengths on `axes`.
  std::int64_t count(const TileAxes& axes) const;
  std::int64_t elements() const;
};

/// The axes that an operand moves along, fastest first.
TileAxes axes_by_speed(const KernelOperand& operand);

/// Whether at least a quarter of what lies between the ends of a run along `axes` belongs to it.
bool is_nearly_dense(const KernelOperand& operand, const TileAxes& axes, const TileShape& tile);

/// A tile of at most `budget` elements, with runs of about equal bytes in `input` and in the output.
TileShape choose_tile(const Program& program, const KernelOperand& input, std::int64_t budget);

}  // namespace cutwater::detail
