#pragma once

// The parser knows the grammar and not the instruction set, so it takes PTX for any architecture.
// It runs in linear time, and throws LoadError, with the line, for text that is not well formed.

#include <string>

#include "ptx/syntax.hpp"

namespace cutwater::ptx {

/// Reads all but the insides of function bodies. The text ends at its first zero byte, if it has one.
Module parse(std::string text);

/// Reads one body. The result points into the text of the function's module.
Body parse_body(const Function& function);

}  // namespace cutwater::ptx
