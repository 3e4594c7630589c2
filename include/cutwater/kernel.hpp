#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cutwater/argument.hpp"
#include "cutwater/dim3.hpp"
#include "cutwater/stream.hpp"

namespace cutwater {

namespace detail {
class ModuleState;
struct KernelState;
}  // namespace detail

/// Where a launch runs. Give `grid` and `block`, or `threads` to have what is missing chosen.
struct LaunchOptions {
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<std::int64_t> threads;
  std::int64_t shared = 0;       ///< Bytes of dynamic shared memory.
  std::optional<Stream> stream;  ///< By default, the thread's current stream on the kernel's device.
  bool cooperative = false;      ///< All blocks are resident at once, so that the grid can synchronize.
  std::optional<Dim3> cluster;   ///< Blocks in a cluster. It needs compute capability 9.0.

  /// Arrays and buffers that the kernel reaches through addresses that it finds in memory, or in a struct
  /// from the host. They are ordered and kept alive as arguments are.
  std::vector<Argument> reads;
  std::vector<Argument> writes;
};

struct KernelAttributes {
  int max_threads = 0;  ///< In a block.
  int registers = 0;    ///< For each thread.
  std::size_t local_bytes = 0;
  std::size_t static_shared = 0;
  std::size_t max_dynamic_shared = 0;
  std::optional<Dim3> cluster;  ///< What `__cluster_dims__` declares.
};

/// How much of a kernel the device holds at once.
struct Occupancy {
  int block = 0;  ///< Threads.
  int blocks_per_multiprocessor = 0;
  std::int64_t grid = 0;  ///< The blocks that fill the device, and the most that a cooperative launch takes.
  double fraction = 0;    ///< Of the threads that a multiprocessor can hold.
};

/// A kernel of a Module, which it keeps loaded. A copy names the same kernel.
class Kernel {
 public:
  /// Checks the arguments against the kernel's signature and enqueues it. Throws ArgumentError, and runs
  /// nothing, if one does not suit. A launch of no threads is checked, and does nothing.
  void launch(const LaunchOptions& options, std::span<const Argument> arguments) const;

  /// The same, with the `rest` by their parameters' names.
  void launch(const LaunchOptions& options, std::span<const Argument> first,
              std::span<const Named> rest) const;

  template <class... Arguments>
  void operator()(const LaunchOptions& options, const Arguments&... arguments) const {
    launch(options, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
  }

  const std::string& name() const noexcept;

  /// Such as "fill(float* out, float value, int n)".
  const std::string& signature() const noexcept;

  Device device() const noexcept;

  KernelAttributes attributes() const;

  /// With blocks of `block` threads, or by default with the largest block that gives the highest occupancy.
  /// Throws ArgumentError if a launch with these would.
  Occupancy occupancy(std::optional<Dim3> block = {}, std::int64_t shared = 0) const;

  /// Asks a GPU to give shared memory this share of the store that it splits with the L1 cache.
  void prefer_shared(int percent) const;

 private:
  friend class Module;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::KernelState> state_;
};

}  // namespace cutwater
