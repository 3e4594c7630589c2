#pragma once

#include "compile/image/image.hpp"

namespace cutwater::compiler {

inline bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

/// Gives linker names and layouts only. Throws LoadError, also for an ELF file that is not a cubin.
Image read_cubin(std::string bytes);

/// What follows the tables that end a cubin. `read_cubin` has accepted it.
std::string_view after_cubin(std::string_view bytes);

}  // namespace cutwater::compiler
