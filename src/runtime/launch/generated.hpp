#pragma once

#include <span>
#include <string>

#include "backend/backend.hpp"
#include "compile/job.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

/// Compiles the library's own C++17 source, or finds it in the disk cache, and loads it for the life of the
/// process. It may include only `headers`; multiplies and adds stay apart; `entry` is a linker name.
/// Call it with no lock held. Throws CompileError or LoadError.
backend::Function& build_generated(DeviceState& device, const std::string& source,
                                   std::span<const compiler::Header> headers, const std::string& entry);

}  // namespace cutwater::detail
