#pragma once

// Real kernels read unwritten memory and then throw the value away, as when a warp scans a half-filled
// array. So such a value is followed through registers, calls and the block's own memory, and its read is
// reported only when the value matters: when it leaves the block, steers a branch or forms an address.

#include <unordered_map>

#include "backend/cpu/execute/span.hpp"

namespace cutwater::backend::cpu {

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

  /// Runs an operation, and follows unwritten values through it. Throws KernelFault.
  void run(const Op& op);

  /// An atomic update of unwritten memory throws at once.
  void read(const Op& op, const Span& span, const Touch& touch, Intent intent);
  void write(const Span& span, const Touch& touch);

  /// A call copies a row of local memory.
  void pass(const std::byte* from, const std::byte* to, const Mask& threads);

  /// A quick test that passes most reads: those of `lanes` whose first byte is not known to be written.
  u32 doubtful(const Span& span, u32 lanes, u64 base, const u32* offsets) const;

 private:
  struct Read {
    const Op* op = nullptr;
    Span span;
    Touch touch{};
    Intent intent = Intent::read;
  };

  /// The threads whose value is made of unwritten memory, and the first of the reads that it came from.
  struct Stain {
    Mask threads;
    Read origin;

    void add(const Stain& other);
  };

  struct Place {
    Space space;
    const std::byte* data;  ///< In local memory, the start of a word.
  };

  Stain stain_of(Slot slot) const;
  Stain stain_of_result(const Op& op) const;
  Place place_of(const Op& op, int thread, int element) const;
  bool may_touch_stained_locals(const Op& op) const;
  void follow_store(const Op& op);
  void follow_local_load(const Op& op);
  [[noreturn]] void report(const Read& read, const Op& use) const;

  Block& block_;
  std::byte* shared_start_;
  Written shared_;
  std::unordered_map<const Value*, Stain> registers_;
  std::unordered_map<u64, Read> shared_origins_;  // By offset, where stained values were stored.
  std::unordered_map<const std::byte*, Read> local_origins_;
  Stain loaded_;  // By the operation that is running.
};

}  // namespace cutwater::backend::cpu
