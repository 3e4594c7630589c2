#pragma once

#include <cstddef>

namespace cutwater {

/// The limits that differ between generations of GPU.
struct GpuModel {
  int architecture;
  int threads_per_multiprocessor;
  std::size_t shared_kibibytes;  ///< For one block, after opting in.
};

/// Throws ValueError, for the setting `cpu_architecture`, if there is none such.
const GpuModel& gpu_model(int architecture);

}  // namespace cutwater
