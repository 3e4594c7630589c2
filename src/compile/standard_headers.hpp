#pragma once

#include <span>

#include "compile/job.hpp"

namespace cutwater::compiler {

/// The library's own headers for users' kernels.
std::span<const Header> public_headers();

/// Adds those, and stand-ins for the standard headers that kernels habitually include, of which NVRTC has
/// none. Their types come from NVIDIA's `cuda/std` headers, so that the two always agree. A header that is
/// there already stays.
void add_standard_headers(std::vector<Header>& headers);

}  // namespace cutwater::compiler
