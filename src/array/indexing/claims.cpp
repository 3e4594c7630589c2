#include "array/indexing/claims.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

using kernels::ClaimRuns;
using kernels::Claims;

constexpr std::string_view claims_file = "routines/claims.cuh";

/// With more places than this for each index, a hash table is cheaper to clear than a slot for each.
constexpr std::int64_t most_slots_per_index = 8;

/// These take 16 MiB, and stay in an H100's cache while the offsets stream past.
constexpr std::int64_t most_cached_slots = 1 << 22;

/// A window of 4 MiB, since several are in use at once.
constexpr int least_window_bits = 20;

constexpr std::int64_t most_in_32_bits = std::numeric_limits<std::uint32_t>::max();

int bits_for(std::int64_t number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number)));
}

}  // namespace

void ClaimTable::claim(TaskBuilder& task, const Places& places) {
  const std::int64_t count = places.offsets.size();
  if (count >= most_in_32_bits)
    throw ValueError(cat(count, " indices are too many for one assignment. Assign in pieces."));
  const std::int64_t step = std::max<std::int64_t>(places.step, 1);
  std::int64_t slots = (places.reach.highest - places.reach.lowest) / step + 1;
  unbound_ = {.count = count, .lowest = places.reach.lowest, .step = make_divisor(step, true)};
  if (slots > most_slots_per_index * count) {
    unbound_.hash_bits = bits_for(2 * count - 1);
    slots = std::int64_t{1} << unbound_.hash_bits;
  } else {
    direct_slots_ = slots;
  }
  slots_ = task.zeroed_scratch(slots * sizeof(std::uint32_t));
  if (direct_slots_ && slots > most_cached_slots && slots <= most_in_32_bits) return claim_by_windows(task);
  task.launch(claims_file, "Claim", {divide_up(count, Claims::threads), Claims::threads},
              [table = *this](const TaskRun& at) { return table.bind(at); });
}

void ClaimTable::claim_by_windows(TaskBuilder& task) const {
  const std::int64_t last_slot = *direct_slots_ - 1;
  const int window_bits = std::max(least_window_bits, bits_for(last_slot / ClaimRuns::most_windows));
  const auto windows = static_cast<int>(last_slot >> window_bits) + 1;
  const std::int64_t tiles = divide_up(unbound_.count, ClaimRuns::tile);
  const TaskBuffer records = task.scratch(unbound_.count * 2 * sizeof(std::uint32_t));
  const TaskBuffer ends = task.scratch(tiles * windows * sizeof(std::uint16_t));
  const auto runs = [=, table = *this](const TaskRun& at) {
    return ClaimRuns{.claims = table.bind(at),
                     .records = at[records],
                     .ends = at[ends],
                     .tiles = make_divisor(tiles, true),
                     .windows = windows,
                     .window_bits = window_bits};
  };
  task.launch(claims_file, "SortClaims", {tiles, Claims::threads}, runs);
  task.launch(claims_file, "ClaimInRuns", {divide_up(tiles * windows, Claims::threads / 32), Claims::threads},
              runs);
}

Claims ClaimTable::bind(const TaskRun& at) const noexcept {
  Claims claims = unbound_;
  claims.offsets = at[offsets_];
  claims.slots = at[slots_];
  return claims;
}

}  // namespace cutwater::detail
