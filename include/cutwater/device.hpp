#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/detail/ref.hpp"

namespace cutwater {

enum class DeviceKind : std::uint8_t { cpu, cuda };

/// A GPU, or a CPU device that executes PTX. A copy names the same device.
class Device {
 public:
  /// By name: "cuda", "cuda:1", "cpu". Throws DeviceError, listing the devices, if there is no such one.
  explicit Device(std::string_view name);

  /// By position in `devices()`, so 0 is the first GPU, or the CPU where there is none.
  explicit Device(std::int64_t number);

  /// The device of this thread's innermost DeviceScope or StreamScope, else the default device.
  static Device current();

  DeviceKind kind() const noexcept;
  int index() const noexcept;

  /// Such as "cuda:0".
  const std::string& name() const noexcept;

  /// Such as "NVIDIA H100 80GB HBM3".
  const std::string& model() const noexcept;

  /// 90 for compute capability 9.0.
  int architecture() const noexcept;

  std::size_t total_memory() const noexcept;

  /// On the CPU device, the cores.
  int multiprocessors() const noexcept;

  /// Evaluates the deferred results that are held and that nothing consumes, then waits for every stream.
  void synchronize() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend detail::Internals;
  explicit Device(detail::DeviceState& state) : state_(&state) {}

  detail::DeviceState* state_;
};

/// The GPUs, then the CPU devices.
std::vector<Device> devices();

/// Synchronizes the current device.
void synchronize();

/// Makes a device current on this thread while it exists. The same thread must destroy it.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();
};

/// Totals for the process, over all devices.
struct Stats {
  std::uint64_t launches = 0;      ///< Kernels enqueued.
  std::uint64_t compiles = 0;      ///< Runs of the compiler. A cache hit is none.
  std::size_t bytes_in_use = 0;    ///< Device memory that live arrays and buffers asked for.
  std::size_t bytes_reserved = 0;  ///< Device memory that the pools hold, in use or not.
};

Stats stats();

}  // namespace cutwater
