#pragma once

// When a flush is better as commands for one block than as a schedule of kernels.
//
// A loop such as `A[i, j] -= A[i, :j] @ A[:j, j]` has new offsets and lengths in each turn. Each turn would
// need a schedule of its own, and a launch for a few elements. As commands it needs neither.
//
// The choice depends only on the snapshot, and on the lineage of its data, so it is the same in each run.

#include "array/trace/snapshot.hpp"

namespace cutwater::detail {

/// The snapshot is sorted, and has its lineage, to which this adds.
bool suits_commands(Snapshot& snapshot);

}  // namespace cutwater::detail
