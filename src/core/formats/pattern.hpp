#pragma once

#include <string_view>

namespace cutwater {

/// Whether `text` fits a shell's pattern. `*` stands for anything, `?` for one byte, and a set such as
/// `[a-c]`,
/// `[!a-c]` or `[[:digit:]]` for one byte of it. A backslash takes the next byte as it is.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace cutwater
