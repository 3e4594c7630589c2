#pragma once

// PTX and cubins say little of their kernels' parameters, so the code that we hand out carries notes with the
// rest. They are comments before PTX, and the same text after a cubin's last byte, where no other reader
// looks:
//
//     // cutwater signatures 1
//     // kernel fill
//     // parameter 0 out float* pointer float32 0 8 4 4 0 1 0 -
//     // end
//
// A kernel's line has its linker name and its aliases. A parameter's has its depth among members, and then
// the fields of a Parameter.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compile/signature/signature.hpp"

namespace cutwater::compiler {

/// Empty where there is nothing to say.
std::string write_notes(std::span<const Signature> kernels);

/// Gives the kernels what the notes at the start of `text` say of them, if there are any. A kernel whose
/// parameters have changed since keeps its own. Throws LoadError if the notes are damaged.
void apply_notes(std::string_view text, std::vector<Signature>& kernels);

/// Gives `kernel` the types and names of `twin`'s parameters, if they fit its own. It keeps its offsets.
bool take_types(Signature& kernel, const Signature& twin);

}  // namespace cutwater::compiler
