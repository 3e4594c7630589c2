#pragma once

#include <cstddef>
#include <cstdint>

#include "array/plan/program.hpp"

namespace cutwater::detail {

/// The input with the most bytes, or the output where there is none.
const KernelOperand& largest_input(const Program& program);

/// The axis with the operand's least step other than zero; the last axis if it has none.
std::size_t fastest_axis(const KernelOperand& operand);

/// Drops unit axes, groups the rest by role, orders and directs each group so that the leading operand runs
/// forwards and fastest along its last axis, and merges neighbours that all operands allow. At least one
/// kept axis remains.
void simplify_axes(Program& program);

/// Whether many results read each element, as in a sum over all pairs or a matrix product, and neighbouring
/// results read the same or neighbouring ones. Arithmetic bounds such a kernel, so it is best with a word of
/// results in each thread, which one load serves.
bool reduces_all_pairs(const Program& program);

std::size_t count_axes(const Program& program, AxisRole role);

/// The product of the lengths of the axes from `first` up to `end`.
std::int64_t count_items(const Program& program, std::size_t first, std::size_t end);

/// Whether a count or an offset might not fit in 32 bits.
bool needs_wide_indices(const Program& program);

/// Whether the operand moves along any of the axes from `first` up to `end`.
bool varies(const KernelOperand& operand, std::size_t first, std::size_t end);

}  // namespace cutwater::detail
