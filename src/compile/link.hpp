#pragma once

#include <vector>

#include "compile/compile.hpp"

namespace cutwater::compiler {

/// Compiles each source, and links them with link-time optimisation, or finds the results in the cache.
/// Throws CompileError. There is no link without it, since nvJitLink then accepts a second definition.
Image link_sources(const std::vector<Source>& sources, const Target& target);

}  // namespace cutwater::compiler
