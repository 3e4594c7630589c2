#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

/// Calls `make` once for each device and each place that calls this, and keeps the pointer that it gives
/// until the process ends. Where it throws, the next call tries again. Call it with no lock held.
template <class T, class Make>
T* once_per_device(const DeviceState& device, const Make& make) {
  struct Known {
    std::mutex making;
    std::mutex mutex;
    std::map<const DeviceState*, T*> values;
  };
  static auto* const known = new Known;  // Never destroyed: threads may outlive main.
  {
    const ForkSafeLock lock(known->mutex);
    if (const auto found = known->values.find(&device); found != known->values.end()) return found->second;
  }
  about_to_block();
  const ForkGuard guard;
  const std::lock_guard making(known->making);
  if (const auto found = known->values.find(&device); found != known->values.end()) return found->second;
  T* const value = make();
  const ForkSafeLock lock(known->mutex);
  return known->values[&device] = value;
}

}  // namespace cutwater::detail
