#pragma once

// Asks the compiler about kernels. NVRTC gives the linker name of any instance of a variable template, and so
// spells out whichever types and numbers are that instance's arguments.

#include <string>
#include <string_view>
#include <vector>

#include "compile/job.hpp"
#include "compile/signature/signature.hpp"

namespace cutwater::compiler {

/// Each kernel has this many expressions, of which the first is the kernel itself.
inline constexpr std::size_t probes_per_kernel = 3;

/// `job`, asking about `kernels` and nothing else. The user's lines keep their numbers.
Job with_probes(Job job, const std::vector<std::string>& kernels);

/// Gives `kernel` what the compiler said of the kernel at `index`.
void apply_probes(Signature& kernel, const Output& output, std::size_t index);

/// Gives a parameter or a member its `__cutwater::__measure`: see the probes' source.
void apply_measure(Parameter& parameter, std::uint64_t measure);

/// Whether the log blames the question about `kernel`.
bool probes_failed(const Output& output, const std::string& kernel);

/// Whether a variable is one that asking added to the image.
bool is_probe(std::string_view linker_name);

}  // namespace cutwater::compiler
