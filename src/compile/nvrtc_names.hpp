#pragma once

// NVRTC for Windows cannot take every name and path (see `name_for_nvrtc`). These give it others, unseen by
// the user. On Linux they change nothing.

#include <string>
#include <vector>

#include "compile/job.hpp"

namespace cutwater::compiler {

/// An option's path may follow it at once, after a space or an equals sign, or as the next option.
std::vector<std::string> with_paths_for_nvrtc(std::vector<std::string> options);

/// Where NVRTC had to be given another name for a text, messages and line information get the real one back.
void restore_names(const Job& job, Output& output);

}  // namespace cutwater::compiler
