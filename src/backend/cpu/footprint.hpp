#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.hpp"

namespace cutwater::backend::cpu {

/// The global memory that some work touched.
struct Footprint {
  /// A poll is an atomic or volatile read, and an update an atomic or volatile write.
  enum Touch : std::uint8_t { read = 1, write = 2, update = 4, poll = 8 };

  struct Run {
    Region region;
    std::uint8_t touches = 0;
  };

  /// Joins the run to the last one, if it carries that on.
  void add(const Run& run) {
    if (runs.empty() || runs.back().touches != run.touches ||
        runs.back().region.address + runs.back().region.bytes != run.region.address) {
      runs.push_back(run);
    } else {
      runs.back().region.bytes += run.region.bytes;
    }
  }

  std::vector<Run> runs;
  /// It has a fence or a volatile store, as one does that talks to others while it runs.
  bool signals = false;
};

}  // namespace cutwater::backend::cpu
