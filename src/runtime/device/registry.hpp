#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/device/device_state.hpp"

// The process's devices. The driver starts only when a question cannot be answered without it.

namespace cutwater::detail {

/// The GPUs, then the CPU devices.
std::vector<DeviceState*> all_devices();

/// Those that have been looked for so far.
std::vector<DeviceState*> known_devices();

/// Each throws DeviceError, listing the devices, if there is no such one.
DeviceState& find_device(std::string_view name);
DeviceState& find_device(std::int64_t number);

/// The one that the `device` setting names; else the first GPU; else the CPU.
DeviceState& default_device();

}  // namespace cutwater::detail
