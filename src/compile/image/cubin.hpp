#pragma once

#include "compile/image/image.hpp"

namespace cutwater::compiler {

inline bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

/// Gives linker names and layouts only. Throws LoadError, also for an ELF file that is not a cubin.
Image read_cubin(std::string bytes);

/// What follows the tables that end a cubin. `read_cubin` has accepted it.
std::string_view after_cubin(std::string_view bytes);

/// The PTX that a cubin built with `-lineinfo` holds, without lines of source. Empty if it has none.
std::string ptx_in_cubin(std::string_view bytes);

}  // namespace cutwater::compiler
