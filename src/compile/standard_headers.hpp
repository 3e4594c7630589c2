#pragma once

#include <span>

#include "compile/job.hpp"

namespace cutwater::compiler {

/// Stand-ins for the standard headers that kernels habitually include, of which NVRTC has none. Their types
/// come from NVIDIA's `cuda/std` headers, so that the two always agree.
std::span<const Header> standard_headers();

}  // namespace cutwater::compiler
