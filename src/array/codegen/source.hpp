#pragma once

#include <string>
#include <string_view>

#include "array/codegen/recipe.hpp"

namespace cutwater::detail {

/// The lines that include the functions which the instructions call.
std::string includes_for(std::span<const Instruction> instructions);

/// The expression, and the lines that instantiate its family's template.
std::string write_source(const Recipe& recipe);

/// The lines that make a kernel `entry` of `instance`, a class in `file` of kernels/ such as "Scan<float>".
std::string write_source(std::string_view file, std::string_view instance, std::string_view entry);

}  // namespace cutwater::detail
