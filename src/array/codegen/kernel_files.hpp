#pragma once

#include <span>

#include "compile/job.hpp"

namespace cutwater::detail {

/// The contents of kernels/, embedded at build time.
std::span<const compiler::Header> kernel_files();

}  // namespace cutwater::detail
