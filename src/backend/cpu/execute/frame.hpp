#pragma once

#include <span>
#include <vector>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// The registers and local memory of one call, for the whole block. Threads that came by the same chain of
/// calls share a frame, so the frames of a block form a tree, and a thread's stack is a path in it.
class Frame {
 public:
  Frame(const Routine& routine, int warps, std::span<const std::byte> parameters);

  const Routine& routine() const { return routine_; }
  Value* values() { return values_.data(); }
  Address address() const { return Address(depth + 1) << frame_shift; }
  std::size_t bytes() const { return storage_.size() * sizeof(Line); }

  /// Local memory is interleaved: a row holds the same four bytes of every thread.
  std::byte* local(const Area& area) { return locals_ + area.storage / sizeof(u32) * row_bytes_; }
  std::size_t row_bytes() const { return row_bytes_; }

  /// The registers that threads waiting before `op` still need.
  std::span<const u64> live_at(const Op& op) const {
    return {routine_.live.data() + op.live, routine_.live_words()};
  }

  Frame* caller = nullptr;
  const Op* call = nullptr;  ///< In the caller.
  int depth = 0;
  int threads = 0;  ///< In this call and those under it.
  std::vector<Frame*> callees;

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  const Routine& routine_;
  std::size_t row_bytes_;
  std::vector<Line> storage_;
  std::byte* locals_;
  std::vector<Value> values_;
};

}  // namespace cutwater::backend::cpu
