#pragma once

#include "cutwater/measure.hpp"

namespace cutwater::detail {

/// Throws what `benchmark` would before it runs anything: ValueError for the options, or CaptureError.
void check_benchmark(const BenchmarkOptions& options);

}  // namespace cutwater::detail
