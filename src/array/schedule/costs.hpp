#pragma once

// The cost model. Its unit is the time of one instruction in one thread, on a device that is full of threads.

#include <cstddef>

#include "array/plan/plan.hpp"
#include "array/plan/tuning.hpp"
#include "array/schedule/dataflow.hpp"

namespace cutwater::detail {

struct Costs {
  static Costs of_gpu(const DeviceLimits& limits, std::size_t memory) {
    return {tuning::instructions_per_byte, tuning::instructions_per_launch, memory, limits};
  }

  /// An interpreted instruction takes about as long as a byte of a load does.
  static Costs of_cpu(const DeviceLimits& limits, std::size_t memory) { return {1, 1e5, memory, limits}; }

  /// Whether storing a value is cheaper than computing it again, in all `repeats` times over. Each time takes
  /// `work` instructions an element, and loads `loaded` bytes.
  bool prefers_storing(const Vertex& vertex, double repeats, double work, double loaded) const;

  double per_byte = 0;
  double per_launch = 0;
  std::size_t memory = 0;  ///< All of the device's.
  DeviceLimits limits;
};

/// About how many instructions an element of the formula takes, without those of its inputs.
int arithmetic(const Formula& formula);

}  // namespace cutwater::detail
