#pragma once

#include "runtime/device_state.hpp"

namespace cutwater::detail {

/// What this thread's innermost scopes chose, else the defaults.
DeviceState& current_device();
StreamState& current_stream(DeviceState& device);

}  // namespace cutwater::detail
