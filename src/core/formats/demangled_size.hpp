#pragma once

#include <optional>
#include <string_view>

namespace cutwater {

/// No less than the length of a mangled name once it is spelled out, found without doing that. Empty if the
/// name is malformed, or uses a part of the Itanium C++ ABI's grammar that device code has no use for.
std::optional<double> demangled_size(std::string_view name);

}  // namespace cutwater
