#pragma once

// Finds races, and reads of unwritten memory, in a launch whose blocks take turns on one host thread.
// Each piece of memory remembers its last write and up to two reads. A new access races with one of those
// unless the block's `Ordering` puts the old one first.
//
// Reads of an input, which is a buffer that the launch cannot write, race with nothing and are not recorded.
// A stray write to one is reported by itself.
//
// Kernels often only read shared memory from one barrier to the next. So scattered reads there are put off
// until something writes, or until the ordering changes in another way, and the barrier drops them unseen.

#include <vector>

#include "backend/cpu/check/history.hpp"
#include "backend/cpu/check/ordering.hpp"
#include "backend/cpu/check/unwritten.hpp"
#include "backend/cpu/footprint.hpp"

namespace cutwater::backend::cpu {

/// What the blocks of a launch share.
struct Checker {
  explicit Checker(std::vector<Region> only_read) : inputs(std::move(only_read)) {}

  Footprint footprint() const;
  bool is_input(const Span& span) const;

  std::vector<Region> inputs;
  Timeline timeline;
  History global;
};

class BlockChecker {
 public:
  BlockChecker(Block& block, Checker& launch);

  void start();
  UnwrittenTracker& unwritten() { return unwritten_; }

  /// Whether there is nothing to check in any read of `span` by `op`.
  bool may_skip(const Op& op, const Span& span) const;

  /// These throw KernelFault. A write is shown its new bytes before they are stored.
  void read(const Op& op, const Span& span, const Touch& touch);
  void write(const Op& op, const Span& span, const Touch& touch, const std::byte* bytes);
  void update(const Op& op, const Span& span, const Touch& touch);

  /// Some lanes of a warp read `bytes` each, at `base` plus their threads' `offsets`.
  void read_scattered(const Op& op, const Span& span, int warp, u32 lanes, u64 base, const u32* offsets,
                      u64 bytes);

  /// Likewise for a write, of each lane's part of `bytes`. It also stores them, each before the next's check.
  void write_scattered(const Op& op, const Span& span, int warp, u32 lanes, u64 base, const u32* offsets,
                       const std::byte* bytes);

  /// The active threads of `warp` are about to update global memory. Fetches what `update` needs for those in
  /// `span`.
  void prefetch_updates(const Op& op, const Span& span, int warp);

  /// The active threads run a load that has unused elements. The first thread's is in `span`.
  void read_used_elements(const Op& op, Span span);

  /// All the active threads read the same bytes.
  void read_together(const Op& op, const Span& span, u64 offset, u64 bytes);

  void synchronize_block(const Mask& threads);
  void synchronize_warps(const Mask& threads, bool orders_writes) {
    record_postponed();
    ordering_.join_lanes(threads, orders_writes);
  }

  void publish(const Op& fence) {
    record_postponed();
    ordering_.publish(fence.in_block);
  }

  /// Room to lay out a write before it is checked.
  std::byte* staging(std::size_t bytes);

 private:
  /// An access that is about to be recorded.
  struct Attempt {
    const Op& op;
    const Span& span;
    const Touch& touch;
    Intent intent;
    u32 visit;
    History& history;
    u64 origin;                        // The span's address in the history.
    u32 horizon;                       // No visit before this one can race with it.
    const std::byte* bytes = nullptr;  // What a write is about to store.
  };

  struct WarpRead {
    const Op* op;
    Span span;
    int warp;
    u32 lanes;
    u64 base;
    u64 bytes;
    std::array<u32, warp_size> offsets;
  };

  void forget_shared();
  void acquire();
  void record_scattered(const WarpRead& read);
  void record_postponed();
  Attempt prepare(const Op& op, const Span& span, const Touch& touch, Intent intent);
  bool is_ordered(const Attempt& attempt, const Accessor& earlier, int thread) const;
  bool conflicts(const Attempt& attempt, const Accessor& earlier, int thread) const;
  bool record_sweep(const Attempt& attempt, History::Line& line, int first_thread);
  void record(const Attempt& attempt);
  void record_read(const Attempt& attempt, Cell& cell, int thread);
  void record_write(const Attempt& attempt, Cell& cell, int thread, u64 position, u64 bytes);
  void signal(const Op& op, const Span& span, const Touch& touch);
  [[gnu::cold]] void report_stray_write(const Op& op, const Span& span, const Touch& touch,
                                        Intent intent) const;
  [[gnu::cold]] void report_race(const Attempt& attempt, int thread, const Accessor& earlier) const;

  Block& block_;
  Checker& launch_;
  History shared_;  // Since the last barrier of the whole block.
  std::vector<WarpRead> postponed_;
  bool has_written_shared_ = false;  // Since that barrier.
  Ordering ordering_;
  UnwrittenTracker unwritten_;
  std::array<u32, 256> latest_visits_{};  // By operation. They may be stale.
  std::vector<std::byte> staging_;
};

}  // namespace cutwater::backend::cpu
