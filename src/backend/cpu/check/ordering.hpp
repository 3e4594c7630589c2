#pragma once

// One clock, which ticks at every barrier and fence, dates a launch's accesses. An old access comes before a
// new one if they are by the same thread, or have between them a barrier of the block or of the warp, or a
// fence that the new thread has since acquired through an atomic or volatile read. An old read needs no
// fence, only a barrier and then an atomic write, since its value has arrived by then. These last two rules
// are generous: they do not ask which variable carried the signal.

#include <array>
#include <unordered_map>
#include <vector>

#include "backend/cpu/check/history.hpp"

namespace cutwater::backend::cpu {

/// What the blocks of a launch have published.
struct Timeline {
  u64 clock = 1;
  std::unordered_map<u64, std::vector<u64>> fences;  ///< The times of each block's.
  std::unordered_map<u64, u64> signals;              ///< When each block last wrote global memory atomically.
};

/// Which earlier accesses each thread of one block is sure to have seen.
class Ordering {
 public:
  Ordering(const Block& block, Timeline& timeline) : block_(block), timeline_(timeline) {}

  /// For each block of the grid that `block` becomes.
  void start();
  u64 now() const { return now_; }

  /// A barrier of the whole block, of some of its warps, and within each warp of some of its lanes.
  void join_block() { seen_of_block_ = tick(); }
  void join_warps(const Mask& threads);
  void join_lanes(const Mask& threads);

  /// A fence, an atomic write of global memory, and an atomic or volatile read.
  void publish() { timeline_.fences[index_].push_back(tick()); }
  void signal() { timeline_.signals[index_] = now_; }
  void acquire() { acquired_ = timeline_.clock; }

  /// Whether every thread of the block has seen the visit.
  bool precedes_block(const Visit& visit) const;

  /// Whether `thread` has seen what the thread `visitor` did in the visit.
  bool precedes(const Visit& visit, int visitor, int thread) const {
    if (visit.block == index_) {
      const int warp = thread / warp_size;
      const int other = visitor / warp_size;
      if (visitor == thread || visit.time < seen_of_warp_[warp][other]) return true;
      if (warp == other && visit.time < seen_of_own_warp_[warp]) return true;
      if (warp == other && !seen_of_lane_.empty() && visit.time < seen_of_lane_[thread][visitor % warp_size])
        return true;
    }
    return precedes_block(visit);
  }

 private:
  u64 tick() { return now_ = ++timeline_.clock; }

  const Block& block_;
  Timeline& timeline_;
  u64 index_ = 0;
  u64 now_ = 0;  // The block's latest tick.

  // The times before which a thread has seen all that others did.
  u64 seen_of_block_ = 0;
  std::array<std::array<u64, most_warps>, most_warps> seen_of_warp_{};  // By warp, and the other warp.
  std::array<u64, most_warps> seen_of_own_warp_{};
  std::vector<std::array<u64, warp_size>> seen_of_lane_;  // By thread, and the other lane.
  u64 acquired_ = 0;
};

}  // namespace cutwater::backend::cpu
