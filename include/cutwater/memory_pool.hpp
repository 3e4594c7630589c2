#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "cutwater/stream.hpp"

namespace cutwater {

struct MemoryUsage {
  std::size_t in_use = 0;    ///< What live arrays and buffers asked for.
  std::size_t reserved = 0;  ///< What the pool holds, in use or not.
  std::size_t peak = 0;      ///< The most in use, since the start or `reset_peak`.
  std::size_t free = 0;      ///< What the device has left, for all processes.
};

/// Someone else's source of device memory, such as PyTorch's. Both functions run under none of the library's
/// locks, on any thread.
struct Allocator {
  /// Memory that work on `stream` may use, aligned to 16 bytes or more. Without any, it gives null or throws.
  std::function<void*(std::size_t bytes, const Stream& stream)> allocate;
  /// Takes it back, once our work on it has ended.
  std::function<void(void* pointer)> free;
};

/// The memory that a device keeps for its arrays and buffers. A copy names the same pool.
class MemoryPool {
 public:
  static MemoryPool of(const Device& device = Device::current()) { return MemoryPool(device); }

  MemoryUsage usage() const;
  void reset_peak() const;

  /// The most that may be reserved. Beyond it, an allocation frees what is cached, then throws
  /// OutOfMemoryError. Setting one trims to it.
  std::optional<std::size_t> limit() const;
  void set_limit(std::optional<std::size_t> bytes) const;

  /// Frees cached memory, waiting for the work on it, until at most `keep` bytes are reserved or none is
  /// cached.
  void trim(std::size_t keep = 0) const;

  /// Trims, and takes further memory from `allocator`, or with none from the driver again. Such memory is
  /// cached only until the first wait that finds its work ended.
  void set_allocator(std::optional<Allocator> allocator) const;

 private:
  explicit MemoryPool(const Device& device) : device_(device) {}

  Device device_;
};

}  // namespace cutwater
