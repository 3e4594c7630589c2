#pragma once

#include <vector>

#include "compile/compile.hpp"

namespace cutwater::compiler {

/// Compiles each source, and links them with nvJitLink, or finds the results in the cache. With `optimise`,
/// functions are inlined across sources; a target that takes PTX always has that. Throws CompileError.
Image link_sources(const std::vector<Source>& sources, bool optimise, const Target& target);

}  // namespace cutwater::compiler
