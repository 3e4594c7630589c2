#pragma once

// What the host tells the kernels of compaction.cuh.

#include "geometry.hpp"

namespace cutwater::kernels {

constexpr int compaction_threads = 256;

/// Each block takes one chunk of the mask.
struct CompactionParameters {
  u64 mask;
  u64 counts;  ///< Of the selected elements in each chunk, as 32 bits.
  u64 source;
  u64 target;
  i64 size;
  i64 chunk;
};

}  // namespace cutwater::kernels
