#pragma once

#include <cstddef>
#include <vector>

#include "ptx/syntax.hpp"

namespace cutwater::ptx {

/// The offsets of a kernel's 8-byte parameters that it is sure never to write through. It follows each
/// through the registers, whatever the order of the instructions, and gives up on one that is stored or
/// passed to a function.
std::vector<std::size_t> unwritten_pointers(const Function& kernel);

}  // namespace cutwater::ptx
