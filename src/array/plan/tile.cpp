#include <algorithm>
#include <limits>

#include "array/layout.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tile_cost.hpp"
#include "array/plan/tuning.hpp"

namespace cutwater::detail {
namespace {

/// Lays out tiles of a few sizes and proportions, with and without overlap, and gives the cheapest.
std::optional<TileShape> find_best_tile(const Program& program, const KernelOperand& leader,
                                        std::int64_t staged_size, const DeviceLimits& limits, Plan& plan) {
  std::optional<TileShape> best;
  double least = std::numeric_limits<double>::infinity();
  // It says whether bank conflicts are a noticeable part of the cost.
  const auto weigh = [&](const TileShape& tile) {
    const std::optional<TileLayout> layout = lay_out_tile(program, tile, leader, plan);
    if (!layout) return false;
    const TileCost parts = estimate_cost(program, leader, tile, *layout, plan, limits);
    const auto wanted = static_cast<double>(tuning::least_tiles_per_multiprocessor * limits.multiprocessors);
    const double cost = parts.time() * std::max(wanted / static_cast<double>(plan.blocks), 1.0);
    if (cost < least) {
      least = cost;
      best = tile;
    }
    return parts.banks > 0.6 * parts.memory;
  };
  const auto weigh_arrangements = [&](TileShape tile) {
    if (!weigh(tile)) return;
    for (tile.group = 2; tile.group <= 8; tile.group *= 2) weigh(tile);
    tile.group = 1;
    tile.padding = 16;
    weigh(tile);
  };
  // Gaps and padding can make even the smaller of the usual sizes outgrow shared memory.
  std::int64_t budget = 2 * tuning::tile_bytes / (staged_size + program.output().size);
  for (int size = 0; budget >= 256 && (size < 2 || !best); ++size, budget /= 2) {
    for (const double proportion : {0.5, 2.0, 8.0}) {
      TileShape tile = choose_tile(program, leader, budget, proportion);
      // A few elements a thread are not worth the tables.
      if (tile.elements() < std::min(budget / 8, element_count(program.shape))) continue;
      weigh_arrangements(tile);
      if (overlap_tiles(program, tile)) weigh_arrangements(tile);
    }
  }
  return best;
}

}  // namespace

bool wants_tile(const Program& program) {
  if (program.shape.size() == 1 || program.shape.size() > most_tile_axes ||
      program.output().strides.back() != 1)
    return false;
  const auto is_plain = [](const KernelOperand& input) {
    return !input.is_guarded() && input.moved_by == 0 && input.shifts.empty();
  };
  return std::ranges::any_of(program.inputs(),
                             [&](const KernelOperand& input) { return wants_staging(program, input); }) &&
         std::ranges::all_of(program.inputs(), is_plain);
}

bool plan_tile(const Program& program, const DeviceLimits& limits, TileChoices& choices, Plan& plan) {
  for (const KernelOperand& output : program.outputs()) {
    if (output.strides != program.output().strides) return false;
  }
  const KernelOperand* leader = nullptr;
  std::int64_t staged_size = 0;
  for (const KernelOperand& operand : program.inputs()) {
    if (!wants_staging(program, operand)) continue;
    staged_size += operand.size;
    if (leader == nullptr || operand.size > leader->size) leader = &operand;
  }

  const KernelClass undecided = plan.kernel;
  const std::optional<TileShape>& tile =
      choices.find(program, [&] { return find_best_tile(program, *leader, staged_size, limits, plan); });
  if (tile && lay_out_tile(program, *tile, *leader, plan)) return true;
  plan.kernel = undecided;
  plan.shared = 0;
  return false;
}

}  // namespace cutwater::detail
