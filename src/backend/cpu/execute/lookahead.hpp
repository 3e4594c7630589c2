#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace cutwater::backend::cpu {

/// Memory that is likely to be wanted soon. Asking for all of it at once would stall the processor as long as
/// reading it does, so a few lines are asked for between one operation and the next.
class Lookahead {
 public:
  /// An operation takes time in proportion to the threads, and so covers as many more lines.
  explicit Lookahead(int threads) : bytes_per_step_(threads) {}

  /// Where too much is waiting, the oldest is dropped.
  void expect(std::uintptr_t start, std::uintptr_t bytes) {
    if (end_ - first_ == runs_.size()) ++first_;
    runs_[end_++ % runs_.size()] = {start, start + bytes};
  }

  void step() {
    if (first_ == end_) return;
    Run& run = runs_[first_ % runs_.size()];
    const std::uintptr_t stop = std::min(run.end, run.next + bytes_per_step_);
    for (; run.next < stop; run.next += lines_per_turn * line) {
#pragma GCC unroll 4
      for (int i = 0; i < lines_per_turn; ++i)
        __builtin_prefetch(reinterpret_cast<const void*>(run.next + i * line));
    }
    if (run.next >= run.end) ++first_;
  }

 private:
  static constexpr int lines_per_turn = 4;
  static constexpr std::uintptr_t line = 64;

  struct Run {
    std::uintptr_t next;
    std::uintptr_t end;
  };

  std::uintptr_t bytes_per_step_;
  std::array<Run, 32> runs_{};
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

}  // namespace cutwater::backend::cpu
