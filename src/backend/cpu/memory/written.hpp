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
  bool has(u64 offset) const {
    return offset / 64 < words_.size() &&
           (words_[offset / 64].load(std::memory_order_relaxed) >> offset % 64 & 1) != 0;
  }
  bool any(u64 offset, u64 bytes) const;
  bool all(u64 offset, u64 bytes) const;
  void clear();

  /// From now on everything counts as written, because a writer has come that will not say what it writes.
  void give_up() { given_up_ = true; }

 private:
  std::vector<std::atomic<u64>> words_;
  std::atomic<bool> given_up_{false};
};

}  // namespace cutwater::backend::cpu
