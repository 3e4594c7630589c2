#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace cutwater::backend::cuda {

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;
  std::string driver_path;    ///< Empty where no driver is installed.
  std::string problem;        ///< Where there are no devices: why, and what to do.
  bool lacks_memory = false;  ///< The driver found too little to start.
};

/// Opens and starts the driver. A device's context starts when the device is first used.
Discovery discover();

/// Blocks until the work so far of every stream in the GPU's context has ended, whoever made it. Captures
/// that are open there stay whole. It cannot be interrupted.
void wait_for_all_work(Device& gpu);

/// The number of the GPU that holds the address, as any GPU's driver knows it. Throws ValueError for none.
int find_holder(Device& gpu, Address address);

}  // namespace cutwater::backend::cuda
