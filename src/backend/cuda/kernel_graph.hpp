#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/cuda/driver.hpp"

namespace cutwater::backend::cuda {

class Context;

/// A launch that needs no attributes.
struct PlainLaunch {
  FunctionHandle function = nullptr;
  unsigned grid[3] = {};
  unsigned block[3] = {};
  unsigned shared = 0;
  std::span<const std::byte> parameters;
};

/// A launch's parameters, as the driver's `extra` argument has them.
class ParameterBuffer {
 public:
  explicit ParameterBuffer(std::span<const std::byte> parameters) noexcept
      : bytes_(parameters.size()),
        words_{as_pointer(launch_buffer_pointer), const_cast<std::byte*>(parameters.data()),
               as_pointer(launch_buffer_size), &bytes_, nullptr} {}
  ParameterBuffer(const ParameterBuffer&) = delete;
  ParameterBuffer& operator=(const ParameterBuffer&) = delete;

  void** extra() noexcept { return bytes_ != 0 ? words_ : nullptr; }

 private:
  std::size_t bytes_;
  void* words_[5];
};

/// A graph that runs some kernels in turn, and can be given new grids and parameters. A failure here is not
/// reported: the plain launches that follow it will be, if they fail too. The context must be current.
class KernelGraph {
 public:
  explicit KernelGraph(Context& context) : context_(context) {}
  KernelGraph(const KernelGraph&) = delete;
  KernelGraph& operator=(const KernelGraph&) = delete;
  ~KernelGraph();

  /// How many of its nodes differ from the launches, which are of the kernels that it holds.
  std::size_t differences(std::span<const PlainLaunch> launches) const noexcept;

  /// After the first call the kernels stay the same. Once this has given false, drop the graph.
  bool hold(std::span<const PlainLaunch> launches);

  void launch(StreamHandle stream) const;

 private:
  struct Node {
    bool holds(const PlainLaunch& other) const noexcept;

    PlainLaunch launch;
    std::vector<std::byte> parameters;
    NodeHandle handle = nullptr;
  };

  bool build(std::span<const PlainLaunch> launches);

  Context& context_;
  std::vector<Node> nodes_;
  ExecutableHandle executable_ = nullptr;
  GraphHandle graph_ = nullptr;  // An update names its node.
};

}  // namespace cutwater::backend::cuda
