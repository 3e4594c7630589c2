#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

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
};

/// A kernel of a Module, which it keeps loaded. A copy names the same kernel.
class Kernel {
 public:
  /// Checks the arguments against the kernel's signature and enqueues it. Throws ArgumentError, and runs
  /// nothing, if one does not suit. A launch of no threads is checked, and does nothing.
  void launch(const LaunchOptions& options, std::span<const Argument> arguments) const;

  template <class... Arguments>
  void operator()(const LaunchOptions& options, const Arguments&... arguments) const {
    launch(options, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
  }

  const std::string& name() const noexcept;

  /// Such as "fill(float* out, float value, int n)".
  const std::string& signature() const noexcept;

  Device device() const noexcept;

 private:
  friend class Module;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::KernelState> state_;
};

}  // namespace cutwater
