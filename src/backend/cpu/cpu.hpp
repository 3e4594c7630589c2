#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace cutwater::backend::cpu {

/// A device that executes PTX on the host's cores. Its addresses are host addresses.
std::unique_ptr<Device> create_device();

/// Sets how many bytes the kernels of such a device may hold from `malloc`.
void set_heap_limit(Device& device, std::size_t bytes);

}  // namespace cutwater::backend::cpu
