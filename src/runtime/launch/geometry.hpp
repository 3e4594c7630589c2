#pragma once

#include "backend/backend.hpp"
#include "cutwater/kernel.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace cutwater::detail {

/// Sets the grid, block, cluster and shared bytes of `launch`. Throws ArgumentError if they are beyond the
/// kernel's or the device's limits. The grid may be empty.
void choose_geometry(backend::Launch& launch, const KernelState& kernel, const LaunchOptions& options);

/// See Kernel::occupancy.
Occupancy find_occupancy(const KernelState& kernel, std::optional<Dim3> block, std::int64_t shared);

inline std::size_t most_dynamic_shared(const KernelState& kernel) {
  return kernel.device.properties().max_shared_per_block - kernel.attributes.static_shared;
}

}  // namespace cutwater::detail
