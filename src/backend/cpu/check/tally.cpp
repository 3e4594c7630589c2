#include "backend/cpu/check/tally.hpp"

#include <algorithm>
#include <map>

#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/control.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/reports/columns.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u64 sector_bytes = 32;
constexpr u64 bank_bytes = 4;
constexpr u64 banks = 32;

/// The distinct units of `size` bytes that the accesses of some lanes start in.
std::vector<u64> units_of(const Registers& registers, const Op& op, int warp, u32 lanes, u64 size) {
  std::vector<u64> units;
  for_each_bit(lanes,
               [&](int lane) { units.push_back(address_of(registers, op, warp * warp_size + lane) / size); });
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  return units;
}

/// Threads may read one word together, but update it in turn.
u64 count_conflicts(const Registers& registers, const Op& op, int warp) {
  const u64 size = std::max(u64{op.bytes} * op.elements, bank_bytes);
  const u64 together = banks * bank_bytes / size;
  u64 conflicts = 0;
  for (u64 first = 0; first < warp_size; first += together) {
    const auto lanes = static_cast<u32>(registers.active().warps[warp] & ((u64{1} << together) - 1) << first);
    std::array<u64, banks> wanted{};
    if (op.run == update_atomically) {
      for_each_bit(lanes, [&](int lane) {
        ++wanted[address_of(registers, op, warp * warp_size + lane) / size % together];
      });
    } else {
      for (const u64 unit : units_of(registers, op, warp, lanes, size)) ++wanted[unit % together];
    }
    conflicts += std::max<u64>(std::ranges::max(wanted), 1) - 1;
  }
  return conflicts;
}

void count_access(const Registers& registers, const Op& op, int warp, LineCounts& counts) {
  const u32 lanes = registers.active().warps[warp];
  const Space space = op.space != Space::generic
                          ? op.space
                          : space_of(address_of(registers, op, warp * warp_size + std::countr_zero(lanes)));
  if (space == Space::global) {
    ++counts.global_requests;
    counts.sectors += units_of(registers, op, warp, lanes, sector_bytes).size();
  } else if (space == Space::shared) {
    ++counts.shared_requests;
    counts.bank_conflicts += count_conflicts(registers, op, warp);
  }
}

}  // namespace

void Tally::note(Block& block, const Op& op) {
  Registers& registers = block.registers();
  auto& [first, counts] = sites_[op.site];
  if (first == nullptr) first = &op;
  const bool accesses =
      op.run == load || op.run == store || op.run == update_atomically || op.run == load_or_zero;
  const Mask taken = op.run == branch ? registers.where(op.source(0)) : Mask{};
  for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
    const u32 lanes = registers.active().warps[warp];
    if (lanes == 0) continue;
    if (first == &op) ++counts.runs;
    if (accesses) count_access(registers, op, warp, counts);
    if (op.run != branch) continue;
    ++counts.branches;
    if (taken.warps[warp] != 0 && taken.warps[warp] != lanes) ++counts.divergent_branches;
  }
}

// A line ran as often as its busiest instruction. One that calls an inlined function ran too, but the
// accesses belong to the function's own line.
void Tally::add_to(KernelReport& report) const {
  std::vector<bool> has_code(sites_.size());
  for (const Routine& routine : program_.routines) {
    for (const Op& op : routine.ops) has_code[op.site] = has_code[op.site] || op.run != jump;
  }
  std::map<std::pair<const std::string*, int>, LineCounts> lines;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    if (!has_code[site]) continue;
    LineCounts own = sites_[site].counts;
    for (const SourceLine& at : program_.sites[site].lines) {
      if (is_system_header(*at.file)) continue;
      LineCounts& line =
          lines.try_emplace({at.file.get(), at.line}, LineCounts{*at.file, at.line}).first->second;
      const u64 runs = std::max(line.runs, own.runs);
      for (const auto field : counted_fields) line.*field += own.*field;
      line.runs = runs;
      own = {.runs = own.runs};
    }
  }
  for (const auto& [place, counts] : lines) report.add(counts);
}

}  // namespace cutwater::backend::cpu
