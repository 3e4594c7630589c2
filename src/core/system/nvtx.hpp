#pragma once

#include <string>

// Ranges for a profiler that speaks NVTX, such as Nsight Systems. Without one they do nothing.

namespace cutwater {

bool has_nvtx_profiler();
void push_nvtx_range(const std::string& name);
void pop_nvtx_range();

}  // namespace cutwater
