#pragma once

// How much arithmetic an expression takes, and whether a kernel waits for that or for memory.

#include "array/plan/program.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

/// About how many instructions an element takes.
int instructions_of(Op op, DType dtype);

/// Whether the program's arithmetic takes about as long as its loads and stores, or longer.
bool waits_for_arithmetic(const Program& program);

/// Whether kernels/quick.cuh has the instruction.
bool has_quick_form(const Instruction& instruction);

/// Whether the program gains from kernels/quick.cuh.
bool suits_quick_forms(const Program& program);

}  // namespace cutwater::detail
