#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace cutwater::backend::cpu {

/// A device that executes PTX on the host's cores. Its addresses are host addresses.
std::unique_ptr<Device> create_device();

}  // namespace cutwater::backend::cpu
