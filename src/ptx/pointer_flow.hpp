#pragma once

#include <cstddef>
#include <vector>

#include "ptx/syntax.hpp"

namespace cutwater::ptx {

struct PointerUse {
  /// The offsets of the 8-byte parameters that the kernel is sure never to write through.
  std::vector<std::size_t> unwritten;
  /// It may write global memory through a pointer that it has loaded, or in a function that it calls.
  bool writes_indirectly = true;
};

/// Follows each parameter through the registers, whatever the order of the instructions, and gives up on one
/// that is stored or passed to a function.
PointerUse follow_pointers(const Function& kernel);

}  // namespace cutwater::ptx
