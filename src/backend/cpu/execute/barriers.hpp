#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// The bits of a barrier operation's `mode`.
struct BarrierMode {
  static constexpr u32 waits = 1;    ///< Otherwise it only arrives.
  static constexpr u32 aligned = 2;  ///< All threads must use the same instruction, as for `__syncthreads`.
  static constexpr u32 counts = 4;   ///< The reductions, which take a predicate as their third source.
  static constexpr u32 all = 8;
  static constexpr u32 any = 16;
};

/// The sources are the barrier's number, and how many threads take part or 0 for all.
void arrive_at_barrier(Block& block, const Op& op);
void finish_barrier_reduction(Block& block, const Op& op);

/// Who waits for whom in one block: at its sixteen barriers, and at operations that gather a warp.
/// A thread that has exited counts as having arrived, as it does on the GPU.
class Barriers {
 public:
  void reset();
  bool in_use() const { return busy_barriers_ != 0 || warps_wait_; }

  void arrive(Block& block, const Op& op);

  /// Finishes `op` once all the threads that each active thread names in `members` have come to such an
  /// operation. What they offer each other must already be in `exchange`.
  void gather_warp(Block& block, const Op& op, const Value& members);

  /// Releases every thread whose wait is over.
  void settle(Block& block);

  /// Notes that the active threads write memory at `op` while others wait.
  void note_store(Block& block, const Op& op);

  /// Throws if the active threads, which are exiting, went round a `__syncthreads` at which others wait.
  void check_exit(Block& block) const;

  [[noreturn]] void report_deadlock(Block& block) const;

  /// A value for each thread, which lasts while the thread waits.
  u64* exchange(int row);
  u32 members(int thread) const { return uniform_members_ ? members_[0] : members_[thread]; }
  u32 reduction(u32 mode) const;

 private:
  struct Barrier {
    Mask arrived;
    Mask waiting;  // The others only arrived, and may be waiting at another barrier by now.
    Mask votes;
    int warps = 0;  // 0 for all.
    const Op* op = nullptr;
  };

  void complete(Block& block, const Mask& threads, const Mask& votes);
  bool settle_barrier(Block& block, Barrier& barrier);
  void settle_warps(Block& block);

  u32 busy_barriers_ = 0;
  bool warps_wait_ = false;
  bool uniform_members_ = false;
  int voters_ = 0;
  int votes_ = 0;
  Mask bypassers_;  // Threads that have run what follows a barrier at which others wait.
  std::map<std::pair<const Op*, const Op*>, bool> follows_;
  std::array<Barrier, 16> barriers_;
  std::vector<u32> members_;
  std::vector<std::vector<u64>> exchange_;
};

}  // namespace cutwater::backend::cpu
