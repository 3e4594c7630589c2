#pragma once

#include <vector>

#include "compile/compile.hpp"

namespace cutwater::compiler {

/// Compiles each source, and links them with link-time optimisation, or finds the results in the cache.
/// Throws CompileError. There is no link without it, since nvJitLink then accepts a second definition.
Image link_sources(const std::vector<Source>& sources, const Target& target);

/// Links LTO-IR, given by names and bytes, with the nvJitLink of CUDA 13 at `linker`. Throws CompileError.
std::string link_to_ptx(const std::string& linker, std::vector<std::string> options,
                        std::vector<std::pair<std::string, std::string>> inputs);

}  // namespace cutwater::compiler
