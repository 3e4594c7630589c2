#pragma once

// One clock, which ticks at every barrier and fence, dates a launch's accesses. An old access comes before a
// new one if they are by the same thread, or have between them a barrier of the block or of the warp, or if
// it was released and then acquired:
//
//     old access -> [barrier] -> fence -> atomic or volatile write ... atomic or volatile read -> new access
//
// The write releases what its own thread did, and what a barrier has shown that thread, up to the block's
// last fence. To reach another block, neither the fence nor the write may have the block as its scope. An old
// read needs no fence, only a barrier and then an atomic write, or within a warp any shuffle or vote, since
// its value has arrived by then. These rules are generous: they do not ask which variable carried the signal,
// nor which threads ran the fence and the read.

#include <array>
#include <unordered_map>
#include <vector>

#include "backend/cpu/check/history.hpp"

namespace cutwater::backend::cpu {

/// The times before which the accesses of a block's threads have been released.
struct Released {
  bool covers(int thread, u64 time) const;

  u64 of_block = 0;
  std::array<u64, most_warps> of_warps{};
  std::unordered_map<int, u64> of_threads;
};

/// What the blocks of a launch have published.
struct Timeline {
  u64 clock = 1;
  std::unordered_map<u64, std::vector<u64>> fences;  ///< The times of each block's.
  std::unordered_map<u64, u64> signals;              ///< When each block last wrote global memory atomically.
  std::unordered_map<u64, Released> released;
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
  void join_lanes(const Mask& threads, bool orders_writes);

  /// A fence; an atomic or volatile write, by any thread to global memory and by each to any; and such a
  /// read.
  void publish(bool in_block);
  void announce() { timeline_.signals[index_] = now_; }
  void signal(int thread, bool in_block);
  void acquire() { acquired_ = timeline_.clock; }

  /// Whether every thread of the block has seen the visit.
  bool precedes_block(const Visit& visit) const;

  /// The commonest cases of `precedes`: the same thread, or a barrier of their whole warp between the two.
  bool precedes_in_warp(const Visit& visit, u32 visitor, u32 thread) const {
    return visit.block == index_ &&
           (visitor == thread ||
            ((visitor ^ thread) < warp_size && visit.time < seen_of_own_warp_[thread / warp_size]));
  }

  /// Whether `thread` has seen what the thread `visitor` did in the visit.
  bool precedes(const Visit& visit, int visitor, int thread) const {
    if (precedes_in_warp(visit, visitor, thread)) return true;
    if (visit.block == index_) {
      const int warp = thread / warp_size;
      const int other = visitor / warp_size;
      if (visit.time < seen_of_warp_[warp][other]) return true;
      if (warp == other && visit.intent == Intent::read && visit.time < met_[warp]) return true;
      if (warp == other && !seen_of_lane_.empty() && visit.time < seen_of_lane_[thread][visitor % warp_size])
        return true;
    }
    return precedes_block(visit) || was_acquired(visit, visitor);
  }

 private:
  bool was_acquired(const Visit& visit, int visitor) const;
  void release(Released& released, int thread, u64 fence) const;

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
  std::array<u64, most_warps> met_{};                     // When lanes of each warp last met, for any reason.
  u64 acquired_ = 0;

  std::vector<u64> own_fences_;  // Of any scope.
  u64 last_wide_fence_ = 0;
  Released released_in_block_;
  bool has_news_in_block_ = false;  // Which the next signal to other blocks passes on.
};

}  // namespace cutwater::backend::cpu
