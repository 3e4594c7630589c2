#include "backend/cpu/check/ordering.hpp"

#include <algorithm>
#include <utility>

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

void raise_to(u64& time, u64 later) { time = std::max(time, later); }

}  // namespace

bool Released::covers(int thread, u64 time) const {
  if (time < std::max(of_block, of_warps[thread / warp_size])) return true;
  const auto own = of_threads.find(thread);
  return own != of_threads.end() && time < own->second;
}

void Ordering::start() {
  index_ = block_.index();
  acquired_ = last_wide_fence_ = 0;
  if (!own_fences_.empty()) released_in_block_ = {};
  own_fences_.clear();
  has_news_in_block_ = false;
  tick();  // So the times that the block before left here order nothing.
}

void Ordering::join_warps(const Mask& threads) {
  u32 warps = 0;
  for (int warp = 0; warp < most_warps; ++warp) warps |= threads.warps[warp] != 0 ? 1U << warp : 0;
  pool_times(seen_of_warp_.data(), warps, tick());
}

void Ordering::join_lanes(const Mask& threads, bool orders_writes) {
  tick();
  for (int warp = 0; warp < block_.grid().warps(); ++warp) {
    const u32 lanes = threads.warps[warp];
    if (lanes != 0) met_[warp] = now_;
    if (lanes == 0 || !orders_writes) continue;
    if (lanes == block_.alive().warps[warp]) {
      seen_of_own_warp_[warp] = now_;
    } else {
      seen_of_lane_.resize(most_threads);
      pool_times(&seen_of_lane_[warp * warp_size], lanes, now_);
    }
  }
}

void Ordering::publish(bool in_block) {
  own_fences_.push_back(tick());
  if (!in_block) timeline_.fences[index_].push_back(last_wide_fence_ = now_);
}

void Ordering::release(Released& released, int thread, u64 fence) const {
  const int warp = thread / warp_size;
  released.of_threads[thread] = fence;
  raise_to(released.of_block, std::min(fence, seen_of_block_));
  raise_to(released.of_warps[warp], std::min(fence, met_[warp]));
  for (int other = 0; other < block_.grid().warps(); ++other)
    raise_to(released.of_warps[other], std::min(fence, seen_of_warp_[warp][other]));
}

void Ordering::signal(int thread, bool in_block) {
  if (own_fences_.empty()) return;
  release(released_in_block_, thread, own_fences_.back());
  has_news_in_block_ = has_news_in_block_ || in_block;
  if (in_block || last_wide_fence_ == 0) return;
  Released& released = timeline_.released[index_];
  release(released, thread, last_wide_fence_);
  if (!std::exchange(has_news_in_block_, false)) return;
  for (const auto& [other, time] : released_in_block_.of_threads)
    raise_to(released.of_threads[other], std::min(time, last_wide_fence_));
}

bool Ordering::precedes_block(const Visit& visit) const {
  if (visit.block == index_) return visit.time < seen_of_block_;
  if (visit.time >= acquired_ || visit.intent != Intent::read) return false;
  const auto signal = timeline_.signals.find(visit.block);
  return signal != timeline_.signals.end() && signal->second > visit.time;
}

bool Ordering::was_acquired(const Visit& visit, int visitor) const {
  if (visit.time >= acquired_) return false;
  const auto holds = [&](const std::vector<u64>& fences, const Released& released) {
    const auto next = std::ranges::upper_bound(fences, visit.time);
    return next != fences.end() && *next <= acquired_ && released.covers(visitor, visit.time);
  };
  if (visit.block == index_) return holds(own_fences_, released_in_block_);
  const auto released = timeline_.released.find(visit.block);
  return released != timeline_.released.end() && holds(timeline_.fences.at(visit.block), released->second);
}

}  // namespace cutwater::backend::cpu
