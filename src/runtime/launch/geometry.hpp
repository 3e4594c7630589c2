#pragma once

#include "backend/backend.hpp"
#include "cutwater/kernel.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace cutwater::detail {

/// Sets the grid, block and shared bytes of `launch`. Throws ArgumentError if they are beyond the kernel's or
/// the device's limits. The grid may be empty.
void choose_geometry(backend::Launch& launch, const KernelState& kernel, const LaunchOptions& options);

}  // namespace cutwater::detail
