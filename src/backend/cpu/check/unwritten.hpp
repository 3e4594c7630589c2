#pragma once

// Real kernels read unwritten memory and then throw the value away, as when a warp scans a half-filled
// array. So such a value is followed through registers, calls and the block's own memory, and its read is
// reported only when the value matters: when it leaves the block, steers a branch or forms an address. The
// same goes for what a shuffle takes from an absent lane, and for the target of a copy that nobody has waited
// for.

#include <unordered_map>

#include "backend/cpu/execute/span.hpp"

namespace cutwater::backend::cpu {

class Frame;

/// Accesses by consecutive threads to consecutive parts of a span.
struct Touch {
  int first_thread;
  int threads;
  u64 offset;
  u64 bytes;  ///< For each thread.
};

class UnwrittenTracker {
 public:
  explicit UnwrittenTracker(Block& block);

  void start();

  /// Marks the local variables of a call that begins as unwritten.
  void enter(Frame& frame) const;

  /// Runs an operation, and follows unwritten values through it. Throws KernelFault.
  void run(const Op& op);

  /// An atomic update of unwritten memory throws at once.
  void read(const Op& op, const Span& span, const Touch& touch, Intent intent);
  void write(const Op& op, const Span& span, const Touch& touch);

  /// For the active threads' asynchronous copies.
  void commit_copies();
  void wait_for_copies(u32 groups_left);

  /// A call copies a row of local memory.
  void pass(const std::byte* from, const std::byte* to, const Mask& threads);

  /// A quick test that passes most reads: those of `lanes` whose first byte is not known to be written.
  u32 maybe_unwritten(const Span& span, u32 lanes, u64 base, const u32* offsets) const;

 private:
  enum class Cause : u8 { unwritten, copy_in_flight, absent_lane };

  struct Read {
    const Op* op = nullptr;
    Span span;
    Touch touch{};
    Intent intent = Intent::read;
    Cause cause = Cause::unwritten;  ///< For an absent lane, the touch's offset is its number.
  };

  /// One thread's that are in flight, oldest first.
  struct Copies {
    struct Copy {
      u64 offset;
      u64 bytes;
      u32 group;
    };

    std::vector<Copy> targets;
    u32 open_group = 0;
  };

  /// The threads whose value is made of unwritten memory, and the first of the reads that it came from.
  struct Taint {
    Mask threads;
    Read origin;

    void add(const Taint& other);
  };

  struct Place {
    Space space;
    const std::byte* data;  ///< In local memory, the start of a word.
  };

  Taint taint_of(Slot slot) const;
  Taint taint_of_result(const Op& op) const;
  Place place_of(const Op& op, int thread, int element) const;
  bool may_touch_tainted_locals(const Op& op) const;
  void follow_store(const Op& op);
  void follow_local_load(const Op& op);
  void find_unset_locals(const Op& op);
  void find_absent_lanes(const Op& op);
  void taint(const Read& origin, int thread);
  void report(const Read& read, const Op& use) const;

  Block& block_;
  std::byte* shared_start_;
  Written shared_;
  Written in_flight_;
  std::vector<Copies> copies_;  // By thread, once there are any.
  std::unordered_map<const Value*, Taint> registers_;
  std::unordered_map<u64, Read> shared_origins_;  // By offset, where tainted values were stored.
  std::unordered_map<const std::byte*, Read> local_origins_;
  Taint loaded_;  // By the operation that is running.
};

}  // namespace cutwater::backend::cpu
