#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace cutwater::backend::cuda {

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;
  std::string driver_path;  ///< Empty where no driver is installed.
  std::string problem;      ///< Where there are no devices: why, and what to do.
};

/// Opens and starts the driver. A device's context starts when the device is first used.
Discovery discover();

}  // namespace cutwater::backend::cuda
