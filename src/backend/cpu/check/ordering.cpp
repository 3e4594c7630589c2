#include "backend/cpu/check/ordering.hpp"

#include <algorithm>

#include "backend/cpu/execute/block.hpp"

namespace cutwater::backend::cpu {
namespace {

static_assert(most_warps == warp_size, "Warps and lanes keep their times in rows of one type.");
using Times = std::array<u64, warp_size>;

/// Lets each of `members` see all that the others have seen, and what they have done until `now`.
void pool_times(Times* seen, u32 members, u64 now) {
  Times joined{};
  for_each_bit(members, [&](int member) {
    for (int other = 0; other < warp_size; ++other)
      joined[other] = std::max(joined[other], seen[member][other]);
    joined[member] = now;
  });
  for_each_bit(members, [&](int member) { seen[member] = joined; });
}

}  // namespace

void Ordering::start() {
  index_ = block_.index();
  acquired_ = 0;
  tick();  // So the times that the block before left here order nothing.
}

void Ordering::join_warps(const Mask& threads) {
  u32 warps = 0;
  for (int warp = 0; warp < most_warps; ++warp) warps |= threads.warps[warp] != 0 ? 1U << warp : 0;
  pool_times(seen_of_warp_.data(), warps, tick());
}

void Ordering::join_lanes(const Mask& threads) {
  tick();
  for (int warp = 0; warp < block_.grid().warps(); ++warp) {
    const u32 lanes = threads.warps[warp];
    if (lanes == block_.alive().warps[warp]) {
      seen_of_own_warp_[warp] = now_;
    } else if (lanes != 0) {
      seen_of_lane_.resize(most_threads);
      pool_times(&seen_of_lane_[warp * warp_size], lanes, now_);
    }
  }
}

bool Ordering::precedes_block(const Visit& visit) const {
  if (visit.block == index_ && visit.time < seen_of_block_) return true;
  if (visit.time >= acquired_) return false;
  if (visit.intent == Intent::read && visit.block != index_) {
    const auto signal = timeline_.signals.find(visit.block);
    if (signal != timeline_.signals.end() && signal->second > visit.time) return true;
  }
  const auto fences = timeline_.fences.find(visit.block);
  if (fences == timeline_.fences.end()) return false;
  const auto next = std::ranges::upper_bound(fences->second, visit.time);
  return next != fences->second.end() && *next <= acquired_;
}

}  // namespace cutwater::backend::cpu
