#pragma once

#include <string>

namespace cutwater {

/// The C++ spelling of a linker name, or the name itself where it is not a mangled one, or is beyond the
/// limits that keep the time and the result in proportion to it.
std::string demangle(const std::string& name);

}  // namespace cutwater
