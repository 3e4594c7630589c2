#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "backend/cuda/kernel_graph.hpp"

namespace cutwater::backend::cuda {

/// Launches a sequence of kernels that keeps coming back, as a loop's schedule does, as one graph. Only the
/// nodes whose arguments have changed are patched. One GPU's streams share it.
class Replayer {
 public:
  /// Making a graph costs about as much as this many replays save.
  static constexpr int runs_before_first = 16;

  /// A loop's results take turns in a few blocks of the pool, so this many graphs often need no update.
  static constexpr std::size_t graphs_per_sequence = 4;

  /// Beyond this many it forgets them all, so a program that keeps changing holds few.
  static constexpr std::size_t most_sequences = 256;

  explicit Replayer(Context& context) : context_(context) {}

  /// Enqueues them all, or else gives false for the caller to launch them. The context must be current, and
  /// the stream not capturing.
  bool try_launch(StreamHandle stream, std::span<const PlainLaunch> launches);

  /// Call before a module is unloaded, since the graphs name its code.
  void forget() noexcept;

 private:
  struct Sequence {
    int runs = 0;
    std::vector<std::unique_ptr<KernelGraph>> graphs;
  };

  Context& context_;
  std::mutex mutex_;
  /// By the stream and then each kernel. The driver orders a graph's launches among themselves, so streams do
  /// not share graphs.
  std::map<std::vector<const void*>, Sequence> sequences_;
  std::vector<const void*> key_;
};

}  // namespace cutwater::backend::cuda
