#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/backend.hpp"

namespace cutwater::backend::cpu {

/// A device that executes PTX on the host's cores. Its addresses are host addresses.
std::unique_ptr<Device> create_device();

/// Sets how many bytes the kernels of such a device may hold from `malloc`.
void set_heap_limit(Device& device, std::size_t bytes);

/// Queues `work`, which writes these regions, on a stream of such a device. A capture records it. It is
/// skipped if any of `touched` is poisoned.
void run_on_host(Stream& stream, std::function<void()> work, std::span<const Region> written,
                 std::span<const Touched> touched);

}  // namespace cutwater::backend::cpu
