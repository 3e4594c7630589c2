#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "backend/cuda/context.hpp"
#include "backend/cuda/kernel_graph.hpp"

namespace cutwater::backend::cuda {

/// Launches a kernel that a loop keeps launching as a graph of one node. The driver takes half as long over
/// that as over a plain launch, and two thirds as long where the node must first be given new parameters.
class Relauncher {
 public:
  /// Making a graph costs about as much as this many launches save.
  static constexpr int launches_before_first = 64;

  /// A loop's results take turns in a few blocks of the pool, so this many graphs often need no update.
  static constexpr std::size_t graphs_per_stream = 4;
  static constexpr std::size_t most_streams = 8;

  explicit Relauncher(Context& context);
  Relauncher(const Relauncher&) = delete;
  Relauncher& operator=(const Relauncher&) = delete;
  ~Relauncher();

  /// Enqueues it, or else gives false for the caller to do so. The context must be current, and the stream
  /// not capturing.
  bool try_launch(StreamHandle stream, const PlainLaunch& launch);

  /// Drops the graphs, which have a copy of the kernel's attributes.
  void forget() noexcept;

 private:
  /// The driver orders a graph's launches among themselves, so streams do not share graphs.
  struct Lane {
    StreamHandle stream = nullptr;
    int launches = 0;
    std::size_t oldest = 0;
    std::array<std::unique_ptr<KernelGraph>, graphs_per_stream> graphs;
  };

  KernelGraph* prepare(Lane& lane, std::span<const PlainLaunch> launch);

  Context& context_;
  std::atomic<bool> busy_{false};  // Guards the lanes. A launch that finds it set is a plain one.
  std::vector<Lane> lanes_;
};

}  // namespace cutwater::backend::cuda
