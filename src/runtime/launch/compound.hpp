#pragma once

// Arguments that have parts: structs, vectors, views and tables of pointers.

#include <string>
#include <vector>

#include "runtime/launch/refusal.hpp"

namespace cutwater::detail {

/// Device memory that a launch reaches through such an argument.
struct Reached {
  Argument::View view;
  const compiler::Parameter* pointer;
  std::string label;
  std::byte* slot;  ///< For its address, once that is known; null if the address is in a table.
};

/// Checks an argument that the rules for plain ones found `mismatch` with, writes all but its addresses to
/// `slot`, and adds to `reached`. Throws ArgumentError.
void bind_compound(const KernelState& kernel, std::size_t index, const Argument& argument, Mismatch mismatch,
                   std::byte* slot, std::vector<Reached>& reached);

}  // namespace cutwater::detail
