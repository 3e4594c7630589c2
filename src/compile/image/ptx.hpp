#pragma once

#include "compile/image/image.hpp"

namespace cutwater::compiler {

/// Whether the first thing after any comments is a directive.
bool is_ptx(std::string_view bytes);

/// Gives linker names and layouts only. Throws LoadError.
Image read_ptx(std::string text);

}  // namespace cutwater::compiler
