#pragma once

#include "compile/job.hpp"
#include "compile/toolkit.hpp"

namespace cutwater::compiler {

/// Runs the toolkit's NVRTC, opening it on first use. Mistakes in the source give an Output that is not
/// `compiled`; any other failure is a CompileError that carries the log.
Output run_nvrtc(const Toolkit& toolkit, const Job& job);

/// The latest architecture, up to `architecture`, that the toolkit's NVRTC knows; or 0.
int nearest_architecture(const Toolkit& toolkit, int architecture);

}  // namespace cutwater::compiler
