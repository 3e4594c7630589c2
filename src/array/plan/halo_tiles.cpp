#include "array/plan/halo_tiles.hpp"

#include <algorithm>
#include <set>

#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

using kernels::HaloOperand;
using kernels::PlaneClass;

/// How many cells at each side of a tile are wrong: before and after, along each axis.
using Margins = PerAxis<std::array<int, 2>>;

std::span<const HaloOperand> inputs_of(const HaloPhase& phase) {
  return std::span(phase.operands).subspan(phase.results.size());
}

std::span<const HaloOperand> outputs_of(const HaloPhase& phase) {
  return std::span(phase.operands).first(phase.results.size());
}

void widen_margins(Margins& margins, const Margins& read, const HaloOperand& operand) {
  for (int axis = 0; axis < 2; ++axis) {
    margins[axis][0] = std::max(margins[axis][0], read[axis][0] - operand.distance[axis]);
    margins[axis][1] = std::max(margins[axis][1], read[axis][1] + operand.distance[axis]);
  }
}

Margins margins_after(const HaloPattern& pattern, int periods) {
  std::vector<Margins> of_plane(pattern.planes.size());
  Margins widest{};
  for (int period = 0; period < periods; ++period) {
    for (const HaloPhase& phase : pattern.phases) {
      Margins own{};
      for (const HaloOperand& input : inputs_of(phase)) {
        if (!input.is_position) widen_margins(own, of_plane[input.number], input);
      }
      widen_margins(widest, own, {});
      for (const HaloOperand& output : outputs_of(phase)) {
        Margins newer = own;
        std::size_t plane = output.number;
        do {
          std::swap(newer, of_plane[plane++]);
        } while (plane < of_plane.size() && pattern.planes[plane].age != 0);
      }
    }
  }
  return widest;
}

/// What one cell's period takes.
struct CellCosts {
  double plain_time = 0;  // With a kernel for each phase.
  double work = 0;        // In a tile.
  int transfers = 0;      // Planes that a launch loads, and planes that it stores.
  int loaded_bytes = 0;
  int stored_bytes = 0;
  int shared_bytes = 0;
  int result_registers = 0;  // The most of any phase.
  int instructions = 0;
};

/// What a cell's period takes in a tile's shared memory, and in the kernels that the tile replaces.
struct CellTraffic {
  int plain_bytes = 0;
  int plain_accesses = 0;
  int shared_accesses = 0;
};

void add_phase(const HaloPattern& pattern, const HaloPhase& phase, CellCosts& costs, CellTraffic& traffic) {
  std::set<int> planes;
  std::set<std::pair<int, int>> columns;  // A thread's cells share the loads of a column.
  for (const HaloOperand& input : inputs_of(phase)) {
    if (input.is_position) continue;
    if (planes.insert(input.number).second) traffic.plain_bytes += pattern.planes[input.number].size;
    columns.emplace(input.number, input.distance[1]);
  }
  int registers = 0;
  for (const HaloOperand& output : outputs_of(phase)) {
    traffic.plain_bytes += pattern.planes[output.number].size;
    registers += pattern.planes[output.number].size == 8 ? 2 : 1;
  }
  costs.result_registers = std::max(costs.result_registers, registers);
  costs.instructions += static_cast<int>(phase.instructions.size());
  traffic.plain_accesses += static_cast<int>(phase.operands.size());
  traffic.shared_accesses += static_cast<int>(columns.size() + phase.results.size());
}

CellCosts cell_costs(const HaloPattern& pattern, int arithmetic) {
  CellCosts costs;
  CellTraffic traffic;
  for (const HaloPhase& phase : pattern.phases) add_phase(pattern, phase, costs, traffic);
  auto [plain_bytes, plain_accesses, shared_accesses] = traffic;
  bool has_doubles = false;
  for (const PlaneClass& plane : pattern.planes) {
    costs.shared_bytes += plane.size;
    costs.transfers += (plane.reads_inside ? 1 : 0) + (plane.is_written ? 1 : 0);
    costs.loaded_bytes += plane.reads_inside ? plane.size : 0;
    // An array that is written in place is first copied.
    costs.stored_bytes += !plane.is_written                      ? 0
                          : plane.reads_inside && plane.has_edge ? 3 * plane.size
                                                                 : plane.size;
    shared_accesses += plane.age != 0 ? 2 : 0;
    has_doubles = has_doubles || plane.size == 8;
  }
  costs.plain_time = std::max(plain_bytes * tuning::instructions_per_byte, arithmetic + 2.0 * plain_accesses);
  costs.work = std::max(arithmetic + shared_accesses,
                        shared_accesses * tuning::instructions_per_shared_word * (has_doubles ? 2 : 1));
  return costs;
}

/// Of one period. A device is never faster than when it is full.
double time_in_tiles(const CellCosts& costs, const HaloTile& tile, const HaloGrid& grid, double points,
                     const DeviceLimits& limits) {
  const auto periods = static_cast<double>(grid.geometry.periods);
  const double cells_of_tile = tile.rows() * tile.columns;
  const auto cells = static_cast<double>(grid.blocks) * cells_of_tile;
  const double computing = std::max(cells, tuning::halo_blocks * limits.multiprocessors * cells_of_tile) *
                           (costs.work + costs.transfers * tuning::instructions_per_transfer / periods);
  const double moving =
      (cells * costs.loaded_bytes + points * costs.stored_bytes) * tuning::instructions_per_byte / periods;
  return std::max(computing, moving) + tuning::halo_unhidden_share * std::min(computing, moving) +
         tuning::instructions_per_launch / periods;
}

std::size_t shared_bytes(const HaloTile& tile, const CellCosts& costs) {
  return std::size_t{2} * tile.room +
         static_cast<std::size_t>(tile.threads) * tile.cells * costs.shared_bytes;
}

bool fits(const HaloTile& tile, const CellCosts& costs, const DeviceLimits& limits) {
  constexpr std::size_t drivers_share = 1024;  // Of each block's shared memory.
  const int cells = tile.threads * tile.cells;
  return cells * costs.result_registers <= tuning::halo_result_registers &&
         cells * costs.instructions <= tuning::halo_instructions &&
         (shared_bytes(tile, costs) + drivers_share) * tuning::halo_blocks <= limits.shared;
}

std::vector<HaloTile> candidate_tiles(const HaloPattern& pattern, int most_periods) {
  constexpr int widest_element = 8;
  const int threads =
      pattern.scalars() > tuning::halo_scalars ? tuning::halo_threads / 2 : tuning::halo_threads;
  std::vector<HaloTile> tiles;
  for (const int columns : pattern.rank == 1 ? std::vector{threads} : std::vector{64, 128}) {
    const int room = widest_element * HaloPattern::most_distance * (pattern.rank == 1 ? 1 : columns + 1);
    for (const int cells : {2, 3, 4, 6, 8, 12, 16})
      tiles.push_back({threads, columns, cells, room, most_periods});
  }
  return tiles;
}

int most_periods_of(const HaloPattern& pattern) {
  const std::size_t fixed = sizeof(kernels::HaloGeometry) +
                            pattern.planes.size() * sizeof(kernels::PlaneMemory) +
                            pattern.positions() * sizeof(kernels::HaloPosition);
  const std::size_t left = ParameterBlock::capacity - std::min(fixed, ParameterBlock::capacity);
  // Half again as many let one launch take in the periods that a flush has left over.
  return static_cast<int>(std::min<std::size_t>(left / (pattern.scalars() * sizeof(std::uint64_t)),
                                                tuning::halo_periods * 3 / 2));
}

}  // namespace

// A kernel's arrays cannot be empty, so these count at least one.
std::size_t HaloPattern::positions() const noexcept {
  std::size_t count = 0;
  for (const HaloPhase& phase : phases)
    count += std::ranges::count_if(phase.operands, &HaloOperand::is_position);
  return std::max<std::size_t>(count, 1);
}

std::size_t HaloPattern::scalars() const noexcept {
  std::size_t count = 0;
  for (const HaloPhase& phase : phases) count += phase.scalars;
  return std::max<std::size_t>(count, 1);
}

std::optional<HaloGrid> lay_tiles(const HaloPattern& pattern, const HaloTile& tile,
                                  const PerAxis<std::int64_t>& space, int periods) {
  if (periods > tile.most_periods) return std::nullopt;
  const Margins margins = margins_after(pattern, periods);
  const PerAxis<int> lengths = pattern.rank == 1 ? PerAxis<int>{1, tile.rows() * tile.columns}
                                                 : PerAxis<int>{tile.rows(), tile.columns};
  HaloGrid grid{.geometry = {.periods = periods}, .blocks = 1};
  for (int axis = 0; axis < 2; ++axis) {
    const int own = lengths[axis] - margins[axis][0] - margins[axis][1];
    if (2 * own < lengths[axis] || margins[axis][0] > space[axis]) return std::nullopt;
    grid.geometry.extents[axis] = make_divisor(space[axis]);
    grid.geometry.margin[axis] = margins[axis][0];
    grid.geometry.own[axis] = own;
    grid.blocks *= divide_up(space[axis], own);
  }
  grid.geometry.tiles_across = make_divisor(divide_up(space[1], grid.geometry.own[1]));
  return grid;
}

std::optional<HaloPlan> plan_halo(const HaloPattern& pattern, const PerAxis<std::int64_t>& space,
                                  int arithmetic, const DeviceLimits& limits) {
  if (margins_after(pattern, 1) == Margins{}) return std::nullopt;
  // The costs are a GPU's. On the CPU device, large steps take strips.
  if (limits.interprets && space[0] * space[1] >= tuning::least_interpreted_elements) return std::nullopt;
  const CellCosts costs = cell_costs(pattern, arithmetic);
  const auto points = static_cast<double>(space[0] * space[1]);
  const double launches = tuning::instructions_per_launch * static_cast<double>(pattern.phases.size());
  double least = (points * costs.plain_time + launches) * tuning::most_halo_time_share;
  std::optional<HaloPlan> best;
  for (const HaloTile& tile : candidate_tiles(pattern, most_periods_of(pattern))) {
    for (int periods = 2; periods <= tuning::halo_periods && fits(tile, costs, limits); periods *= 2) {
      const std::optional<HaloGrid> grid = lay_tiles(pattern, tile, space, periods);
      if (!grid) continue;
      if (const double time = time_in_tiles(costs, tile, *grid, points, limits); time < least) {
        least = time;
        best = {tile, periods, shared_bytes(tile, costs)};
      }
    }
  }
  return best;
}

}  // namespace cutwater::detail
