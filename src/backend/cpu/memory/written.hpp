#pragma once

#include <atomic>
#include <vector>

#include "backend/cpu/lanes/mask.hpp"

namespace cutwater::backend::cpu {

/// Which bytes of some memory have been written: one bit for each. Any thread may use it.
class Written {
 public:
  explicit Written(u64 bytes) : words_((bytes + 63) / 64) {}

  void mark(u64 offset, u64 bytes);
  void unmark(u64 offset, u64 bytes);

  /// Those of `lanes` for which the byte at `base + offsets[lane]` is not marked.
  u32 missing(u32 lanes, u64 base, const u32* offsets) const;

  bool any(u64 offset, u64 bytes) const;
  bool all(u64 offset, u64 bytes) const;

  /// As `all(0, bytes)`, but it remembers how far it has looked, and so takes constant time on average.
  bool has_first(u64 bytes) const;
  void clear();

  /// From now on everything counts as written, because a writer has come that will not say what it writes.
  void give_up() { given_up_ = true; }

 private:
  std::vector<std::atomic<u64>> words_;
  mutable std::atomic<u64> full_words_{0};  // At least this many at the start.
  std::atomic<bool> given_up_{false};
};

}  // namespace cutwater::backend::cpu
