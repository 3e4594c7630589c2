#include "array/plan/tile_shape.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "array/layout.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

/// The axes that one side's runs may take in, fastest first.
struct Side {
  TileAxes axes;
  std::int64_t size;
  std::int64_t wanted;  // Elements in a run.
};

/// About `most` of `whole`. Equal pieces leave no sliver at the edge, and pieces of whole grains keep aligned
/// runs aligned.
std::int64_t even_piece(std::int64_t whole, std::int64_t most, std::int64_t grain) {
  const std::int64_t piece = divide_up(whole, divide_up(whole, most));
  return 2 * grain <= piece ? round_up(piece, grain) : piece;
}

/// Lengthens the tile so that the side's runs have about the elements that it wants.
void cover(const Shape& shape, const Side& side, TileShape& tile) {
  std::int64_t run = 1;
  for (const std::uint8_t axis : side.axes) {
    const std::int64_t most = side.wanted / run;
    if (most < 2) return;
    const std::int64_t grain = sector_bytes / std::gcd(sector_bytes, run * side.size);
    const std::int64_t length = std::min(shape[axis], even_piece(shape[axis], most, grain));
    tile.lengths[axis] = std::max(tile.lengths[axis], length);
    if (length < shape[axis]) return;
    run *= length;
  }
}

/// The longest run that the tile holds on one side.
TileAxes run_in(const Shape& shape, const Side& side, const TileShape& tile) {
  TileAxes run;
  for (const std::uint8_t axis : side.axes) {
    if (tile.lengths[axis] > 1) run.push_back(axis);
    if (tile.lengths[axis] < shape[axis]) break;
  }
  return run;
}

TileShape build(const Shape& shape, const Side& input, const Side& output) {
  TileShape tile;
  tile.lengths.resize(shape.size(), 1);
  cover(shape, input, tile);
  cover(shape, output, tile);
  tile.input_run = run_in(shape, input, tile);
  tile.output_run = run_in(shape, output, tile);
  return tile;
}

/// The operand's fastest axes, for as long as they leave gaps of at most `sparseness` times the elements.
TileAxes run_axes(const Shape& shape, const KernelOperand& operand, std::int64_t sparseness) {
  TileAxes axes;
  std::int64_t elements = 1;
  for (const std::uint8_t axis : axes_by_speed(operand)) {
    if (std::abs(operand.strides[axis]) > sparseness * elements) break;
    axes.push_back(axis);
    elements *= shape[axis];
  }
  return axes;
}

}  // namespace

std::int64_t TileShape::count(const TileAxes& axes) const {
  std::int64_t product = 1;
  for (const std::uint8_t axis : axes) product *= lengths[axis];
  return product;
}

std::int64_t TileShape::elements() const {
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t TileShape::tiles(const Shape& shape, std::size_t axis) const {
  return divide_up(shape[axis] + lengths[axis] - step(axis), step(axis));
}

std::int64_t TileShape::run_steps(const Shape& shape, const KernelOperand& operand,
                                  const TileAxes& run) const {
  std::int64_t steps = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t stride = operand.strides[axis];
    if (std::ranges::find(run, axis) == run.end()) {
      steps |= stride;
    } else if (lengths[axis] < shape[axis]) {
      steps |= stride * step(axis) | stride * lengths[axis];
    }
  }
  return steps;
}

TileAxes axes_by_speed(const KernelOperand& operand) {
  const auto step = [&](std::uint8_t axis) { return std::abs(operand.strides[axis]); };
  TileAxes axes;
  for (std::size_t axis = operand.strides.size(); axis-- > 0;) {
    if (step(axis) != 0) axes.insert(std::ranges::upper_bound(axes, step(axis), {}, step), axis);
  }
  return axes;
}

bool is_nearly_dense(const KernelOperand& operand, const TileAxes& axes, const TileShape& tile) {
  std::int64_t span = 1;
  for (const std::uint8_t axis : axes) span += (tile.lengths[axis] - 1) * std::abs(operand.strides[axis]);
  return span <= 4 * tile.count(axes);
}

double split_sectors(const Program& program, const TileShape& tile) {
  const Shape& shape = program.shape;
  const KernelOperand& output = program.output();
  const std::uint8_t axis = tile.output_run.back();
  // Overlapping tiles split sectors only where a whole row of them ends.
  const bool by_rows = tile.overlap != 0 || tile.lengths[axis] == shape[axis];
  const std::int64_t steps =
      by_rows ? output.strides[axis] * shape[axis] : tile.run_steps(shape, output, tile.output_run);
  const std::int64_t alignment =
      std::gcd(static_cast<std::int64_t>(output.address) | steps * output.size, sector_bytes);
  const std::int64_t rows = element_count(shape) / (output.strides[axis] * shape[axis]);
  return static_cast<double>(rows * (by_rows ? 1 : tile.tiles(shape, axis)) * (sector_bytes - alignment)) /
         sector_bytes;
}

bool overlap_tiles(const Program& program, TileShape& tile) {
  const Shape& shape = program.shape;
  const KernelOperand& output = program.output();
  const std::int64_t grain = sector_bytes / output.size;
  if (split_sectors(program, tile) == 0) return false;
  const TileAxes axes = run_axes(shape, output, 1);
  const auto* cut =
      std::ranges::find_if(axes, [&](std::uint8_t axis) { return tile.lengths[axis] < shape[axis]; });
  if (cut == axes.end()) return false;
  const std::int64_t per_step = output.strides[*cut];
  const std::int64_t overlap = divide_up(grain - 1, per_step);
  const std::int64_t step =
      even_piece(shape[*cut] + overlap, tile.lengths[*cut], grain / std::gcd(grain, per_step));
  if (step + overlap >= shape[*cut] || step < overlap) return false;
  if (tile.lengths[*cut] == 1) tile.output_run.push_back(*cut);
  tile.lengths[*cut] = step + overlap;
  tile.overlap = overlap;
  return true;
}

TileShape choose_tile(const Program& program, const KernelOperand& input, std::int64_t budget,
                      double proportion) {
  const Shape& shape = program.shape;
  Side reading{run_axes(shape, input, 4), input.size, 2};
  Side writing{run_axes(shape, program.output(), 1), program.output().size, 2};
  TileShape tile = build(shape, reading, writing);
  // Lengthens a side's runs by a step of 2, 3, 4, 6, 8, 12 and so on, if the tile then fits.
  const auto grow = [&](Side& side) {
    const std::int64_t before = side.wanted;
    side.wanted += before % 3 == 0 ? before / 3 : before / 2;
    TileShape larger = build(shape, reading, writing);
    if (side.wanted > budget || larger.elements() > budget) {
      side.wanted = before;
      return false;
    }
    tile = std::move(larger);
    return true;
  };
  for (bool grown = true; grown;) {
    const bool writes_less = static_cast<double>(writing.wanted * writing.size) <=
                             proportion * static_cast<double>(reading.wanted * reading.size);
    grown = grow(writes_less ? writing : reading) || grow(writes_less ? reading : writing);
  }
  return tile;
}

}  // namespace cutwater::detail
