#pragma once

// A stencil reads one array at several places. Those that lie side by side along a row are the taps of one
// window, whose words a thread loads once:
//
//     aligned words   |. . . a|b c d e|f . . .|
//     x[:-2]                 a b c d
//     x[1:-1]                  b c d e
//     x[2:]                      c d e f
//
// How far apart the taps are is then part of the kernel. So each is a register, and the compiler shares what
// is computed from one element among the lanes that need it.

#include "array/plan/plan.hpp"

namespace cutwater::detail {

/// A smaller kernel waits for its launch, and should serve any distances.
inline constexpr std::int64_t least_window_points = 1 << 14;

/// Whether the two are one array, a step or two apart along some axis on which it is dense.
bool are_neighbours(const Shape& shape, const KernelOperand& a, const KernelOperand& b);

/// Makes windows of the plan's operands, which have been classified for words along the last axis.
/// It also pairs the twins among them (see OperandClass).
void find_windows(const Program& program, bool on_output, Plan& plan);

}  // namespace cutwater::detail
