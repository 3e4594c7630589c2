#include "array/plan/tile_cost.hpp"

#include <algorithm>
#include <cmath>

#include "array/layout.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

// A least-squares fit to timings of many tiles for each of 190 permutations on an H100. The unit is the time
// to copy one byte.
constexpr double split_sector_cost = 75;
constexpr double input_run_cost = 4;
constexpr double output_run_cost = 2.5;
constexpr double lane_cost = 0.35;
constexpr double ragged_word_cost = 5;  // For each word of a warp that has a partial one.
constexpr double table_entry_cost = 4;
constexpr double bank_pass_cost = 0.19;  // For each lane, in each pass that its warp makes over the banks.

/// What memory would lose with a single block on each multiprocessor.
constexpr double lone_block_loss = 0.23;

constexpr int warp = 32;
constexpr int banks = 32;

struct Point {
  std::int64_t bytes = 0;   ///< In shared memory.
  std::int64_t output = 0;  ///< In elements.
};

Point locate(const Program& program, const TileLayout& layout, int width, kernels::DigitRange range,
             std::int64_t number) {
  Point point;
  for (int d = range.first; d < range.end; ++d) {
    const kernels::TileDigit& digit = layout.digits[d];
    const std::int64_t value = d + 1 < range.end ? number % digit.length : number;
    number /= digit.length;
    point.bytes += value * layout.strides[digit.axis];
    if (digit.axis == layout.geometry.skewed_axis) point.bytes += value / width * layout.place.skew;
    point.output += value * program.output().strides[digit.axis];
  }
  return point;
}

/// The passes over the banks in which the warp that starts at `first` gathers one lane of its words.
int count_passes(const Program& program, const TileLayout& layout, int width, std::int64_t first, int lane) {
  const kernels::TileGeometry& geometry = layout.geometry;
  const auto end = std::min<std::int64_t>(first + warp, geometry.output_run_count * geometry.words.value);
  SmallVector<std::uint32_t, warp> places;
  std::array<int, banks> passes{};
  for (std::int64_t item = first; item < end; ++item) {
    const std::int64_t word = item / geometry.group.value;
    const Point run =
        locate(program, layout, width, geometry.output_runs,
               item % geometry.group.value + word / geometry.words.value * geometry.group.value);
    const std::int64_t start = word % geometry.words.value * width - run.output % geometry.grain +
                               std::int64_t{geometry.overlap} * geometry.positions_per_step;
    const Point position =
        locate(program, layout, width, geometry.positions, std::max<std::int64_t>(start + lane, 0));
    const auto place = static_cast<std::uint32_t>(run.bytes + position.bytes) / 4;
    if (std::ranges::find(places, place) != places.end()) continue;
    places.push_back(place);
    ++passes[place % banks];
  }
  return std::ranges::max(passes);
}

double mean_passes(const Program& program, const TileLayout& layout, int width, std::int64_t warps) {
  constexpr int samples = 4;
  int total = 0;
  for (int sample = 0; sample < samples; ++sample)
    total += count_passes(program, layout, width, sample * warps / samples * warp, sample * width / samples);
  return static_cast<double>(total) / samples;
}

}  // namespace

double TileCost::time() const {
  return std::pow(std::pow(memory, 4) + std::pow(instructions, 4) + std::pow(banks, 4), 0.25);
}

TileCost estimate_cost(const Program& program, const KernelOperand& leader, const TileShape& tile,
                       const TileLayout& layout, const Plan& plan, const DeviceLimits& limits) {
  const kernels::TileGeometry& geometry = layout.geometry;
  const KernelOperand& output = program.output();
  const int width = plan.kernel.width;
  const auto blocks = static_cast<double>(plan.blocks);
  const double bytes =
      static_cast<double>(element_count(program.shape) * (output.size + leader.size)) / 2 / blocks;
  const auto resident = static_cast<double>(
      std::clamp<std::size_t>(limits.shared / (plan.shared + 1024), 1, limits.threads / plan.threads));
  const double edges = split_sector_cost * split_sectors(program, tile) / blocks +
                       input_run_cost * geometry.input_run_count +
                       output_run_cost * geometry.output_run_count;

  const std::int64_t warps = divide_up(geometry.output_run_count * geometry.words.value, warp);
  const std::int64_t positions = std::int64_t{geometry.positions_per_step} * geometry.output_length;
  const bool ragged = tile.overlap == 0 && geometry.words.value * width != positions;
  const auto ragged_words =
      static_cast<double>(ragged ? std::min<std::int64_t>(geometry.output_run_count, warps) * warp : 0);
  const auto entries = static_cast<double>(geometry.input_run_count + geometry.output_run_count +
                                           geometry.period.value + std::int64_t{2} * warp);
  const auto lanes = static_cast<double>(warps * warp * width);
  return {1 + edges / bytes + lone_block_loss / resident,
          (lane_cost * lanes + ragged_word_cost * ragged_words + table_entry_cost * entries) / bytes,
          bank_pass_cost * lanes * (1 + mean_passes(program, layout, width, warps)) /
              bytes};  // One is for the table.
}

}  // namespace cutwater::detail
