#pragma once

#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

/// What this thread's innermost scopes chose, else the defaults.
DeviceState& current_device();
StreamState& chosen_stream(DeviceState& device);

/// Where this thread's work on the device goes.
inline StreamState& current_stream(DeviceState& device) { return route(chosen_stream(device)); }

}  // namespace cutwater::detail
