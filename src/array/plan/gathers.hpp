#pragma once

#include <cstddef>
#include <cstdint>

#include "array/plan/plan.hpp"

// How gathered operands bear on a plan. Each `operand` here is one.

namespace cutwater::detail {

/// Whether a step along `axis` may change where the operand is read from.
bool moves_along(const Program& program, const KernelOperand& operand, std::size_t axis);

/// The bytes that the operand counts for in choosing which input leads. It leads only where it has long
/// dense runs; otherwise its indices do.
std::int64_t gathered_bytes(const Program& program, const KernelOperand& operand);

/// Refines the classes of the gathered operands, for words along `axis`.
void classify_gathers(const Program& program, std::size_t axis, Plan& plan);

}  // namespace cutwater::detail
