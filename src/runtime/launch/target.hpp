#pragma once

#include "compile/toolkit.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

inline compiler::Target target_of(const DeviceState& device) {
  const backend::Properties& properties = device.properties();
  return {properties.architecture, properties.runs_cubin, properties.driver_version};
}

}  // namespace cutwater::detail
