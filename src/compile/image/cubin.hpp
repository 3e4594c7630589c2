#pragma once

#include "compile/image/image.hpp"

namespace cutwater::compiler {

inline bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

/// Gives linker names and layouts only. Throws LoadError, also for an ELF file that is not a cubin.
Image read_cubin(std::string bytes);

}  // namespace cutwater::compiler
