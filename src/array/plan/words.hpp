#pragma once

#include <cstddef>
#include <cstdint>

#include "array/plan/plan.hpp"

// What the families share: cutting an axis into words, and writing the common parameters.

namespace cutwater::detail {

/// For numbers of 64 bits if `wide`, else of 32.
kernels::Divisor make_divisor(std::int64_t value, bool wide = false);

/// Whether it calls a function of positions, such as a random draw.
bool generates(const Program& program);

/// The lanes in 16 bytes of the widest operand.
int full_width(const Program& program);

/// The lanes of a word along `axis`.
int choose_width(const Program& program, std::size_t axis);

/// The words that a thread takes so that it has about `bytes` of loads in flight: 1, 2, 4 or 8.
int choose_unroll(const Program& program, const Plan& plan, std::int64_t bytes, int most);

/// Sets the width, and each operand's class. With `on_output`, words follow the first output's alignment.
void classify_operands(const Program& program, std::size_t axis, int width, bool on_output, Plan& plan);

/// The words of the rows along `axis` that the axes from `first` count, for classified operands.
kernels::WordGeometry count_words(const Program& program, const Plan& plan, std::size_t first,
                                  std::size_t axis);

/// The most lanes of an aligned word that can come before the start of one of the output's rows, where
/// `steps` has the bits of all the distances between those starts.
std::int64_t most_lanes_before(const Program& program, int width, std::int64_t steps);

/// How many elements into an aligned word the operand's lanes start, if that is the same for every word along
/// `axis`. Words start as `anchor`'s aligned ones do, or else where the row does. A roll along it is ignored.
std::optional<int> phase_in_word(const KernelOperand& operand, std::size_t axis, int width,
                                 const KernelOperand* anchor);

/// Writes kernels::Parameters, at the plan's rank, and leaves the block ready for the family's geometry.
void write_parameters(const Program& program, Plan& plan);

/// Whether one access reaches all of the operand's lanes, with nothing to move afterwards.
constexpr bool is_whole_word(const kernels::OperandClass& operand) {
  return operand.mode == kernels::Mode::aligned || operand.mode == kernels::Mode::repeated;
}

}  // namespace cutwater::detail
