#include "array/plan/words.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdlib>

#include "array/plan/axes.hpp"
#include "array/plan/gathers.hpp"
#include "array/plan/tuning.hpp"

namespace cutwater::detail {

using kernels::Mode;

namespace {

/// The address in elements, of which only the low bits matter.
std::int64_t phase(const KernelOperand& operand) {
  return static_cast<std::int64_t>(operand.address >> std::countr_zero(operand.size) & 0xff);
}

/// A function of positions, such as a random draw, waits for arithmetic and not for memory. More lanes than
/// these in a thread would only copy its code, and take seconds to compile.
int most_lanes(const Program& program) { return generates(program) ? 4 : INT_MAX; }

/// The bits of how far the operand's words lie from aligned ones, where words along `axis` start as
/// `anchor`'s aligned ones do, or else where the row does.
std::int64_t misfit(const KernelOperand& operand, std::size_t axis, std::int64_t shift,
                    const KernelOperand* anchor) {
  const std::int64_t step = operand.strides[axis];
  // A reversed word is loaded from its last lane, one element short of a whole word away.
  std::int64_t bits =
      phase(operand) + shift + (step < 0 ? 1 : 0) - (anchor != nullptr ? step * phase(*anchor) : 0);
  for (std::size_t other = 0; other < operand.strides.size(); ++other) {
    if (other == axis) continue;
    bits |= operand.strides[other] - (anchor != nullptr ? step * anchor->strides[other] : 0);
    if (operand.is_rolled(other)) bits |= operand.strides[other];
  }
  return bits;
}

Mode choose_mode(const KernelOperand& operand, const Shape& shape, std::size_t axis, int width,
                 const KernelOperand* anchor) {
  const std::int64_t step = operand.strides[axis];
  const std::int64_t shift = operand.is_rolled(axis) ? operand.shifts[axis] : 0;
  if (step == 0) return Mode::repeated;
  if (operand.size == 0) return step == 1 && shift == 0 ? Mode::aligned : Mode::strided;
  if (width == 1) return Mode::aligned;
  if (std::abs(step) != 1 || operand.exact) return Mode::strided;
  // A rolled row is loaded in words only if it wraps round between two aligned ones.
  if (shift != 0 && (step < 0 || ((misfit(operand, axis, 0, nullptr) | shape[axis]) & (width - 1)) != 0))
    return Mode::strided;
  if ((misfit(operand, axis, shift, anchor) & (width - 1)) == 0)
    return step > 0 ? Mode::aligned : Mode::reversed;
  if (width * operand.size < 4) return Mode::strided;
  return step > 0 ? Mode::shifted : Mode::reversed_shifted;
}

}  // namespace

std::optional<int> phase_in_word(const KernelOperand& operand, std::size_t axis, int width,
                                 const KernelOperand* anchor) {
  const std::int64_t start = phase(operand) - (anchor != nullptr ? phase(*anchor) : 0);
  if ((misfit(operand, axis, -start, anchor) & (width - 1)) != 0) return std::nullopt;
  return start & (width - 1);
}

kernels::Divisor make_divisor(std::int64_t value, bool wide) {
  const auto divisor = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<int>(std::bit_width(divisor - 1));
  const std::uint64_t excess = (std::uint64_t{1} << shift) - divisor;
  if (excess == 0) return {value, 1, shift};
  const auto multiplier = wide
                              ? static_cast<std::uint64_t>((static_cast<__uint128_t>(excess) << 64) / divisor)
                              : (excess << 32) / divisor;
  return {value, multiplier + 1, shift};
}

bool generates(const Program& program) {
  return !program.functions.empty() && std::ranges::count(program.operands, 0, &KernelOperand::size) != 0;
}

int full_width(const Program& program) {
  std::uint8_t widest = 1;
  for (const KernelOperand& operand : program.operands) widest = std::max(widest, operand.size);
  return 16 >> std::countr_zero(widest);
}

int choose_width(const Program& program, std::size_t axis) {
  // A lone reduction's result, or an operand that repeats along the axis, needs no room in a word.
  std::uint8_t widest = 1;
  bool scattered = false;
  for (const KernelOperand& operand : program.operands) {
    const bool moves = operand.moved_by != 0 && moves_along(program, operand, axis);
    const bool spans = operand.strides[axis] != 0 || moves;
    widest = std::max<std::uint8_t>(widest, spans ? operand.size : 1);
    // With more lanes, a warp's load of each would touch too many cache lines.
    const bool wraps_in_a_word = operand.is_rolled(axis) && program.shape[axis] * operand.size % 16 != 0;
    scattered =
        scattered || moves || wraps_in_a_word || (operand.size != 0 && std::abs(operand.strides[axis]) > 1);
  }
  return std::min({16 >> std::countr_zero(widest), scattered ? 4 : 16, most_lanes(program)});
}

int choose_unroll(const Program& program, const Plan& plan, std::int64_t bytes, int most) {
  std::int64_t per_word = 0;
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i) {
    if (plan.operands[i].kept) continue;
    per_word += plan.operands[i].size * (plan.operands[i].mode == Mode::repeated ? 1 : plan.kernel.width);
  }
  if (!program.tables.empty()) bytes *= 2;  // Its loads wait for those of its indices.
  most = std::min(most, most_lanes(program) / plan.kernel.width);
  if (program.instructions.size() > tuning::most_unrolled_instructions) return 1;
  int unroll = 1;
  while (unroll < most && unroll * per_word < bytes) unroll *= 2;
  return unroll;
}

void classify_operands(const Program& program, std::size_t axis, int width, bool on_output, Plan& plan) {
  plan.kernel.width = width;
  const KernelOperand& output = program.output();
  const KernelOperand* anchor = on_output && output.strides[axis] == 1 ? &output : nullptr;
  for (std::size_t i = 0; i < program.operands.size(); ++i) {
    const KernelOperand& operand = program.operands[i];
    Mode mode = choose_mode(operand, program.shape, axis, width, anchor);
    if (i < program.output_count && mode != Mode::aligned) mode = Mode::strided;
    kernels::OperandClass& chosen = plan.operands[i];
    chosen = {.size = operand.size, .mode = mode, .rolled = chosen.rolled, .shifts = chosen.shifts};
    std::ranges::copy(operand.guards, chosen.guards);
  }
  if (!program.tables.empty()) classify_gathers(program, axis, plan);
}

std::int64_t most_lanes_before(const Program& program, int width, std::int64_t steps) {
  const std::int64_t grain = (steps | width) & -(steps | width);
  return width - grain + (phase(program.output()) & (grain - 1));
}

kernels::WordGeometry count_words(const Program& program, const Plan& plan, std::size_t first,
                                  std::size_t axis) {
  const int width = plan.kernel.width;
  std::int64_t lanes = program.shape[axis];
  if (plan.operands[0].mode == Mode::aligned) {
    std::int64_t steps = 0;
    for (std::size_t outer = 0; outer < axis; ++outer) steps |= program.output().strides[outer];
    lanes += most_lanes_before(program, width, steps);
  }
  const std::int64_t per_row = (lanes + width - 1) >> std::countr_zero(plan.kernel.width);
  return {count_items(program, first, axis) * per_row,
          make_divisor(first < axis ? per_row : 1, plan.kernel.wide)};
}

void write_parameters(const Program& program, Plan& plan) {
  ParameterBlock& block = plan.parameters;
  block.clear();
  const std::size_t rank = program.shape.size();
  for (const KernelOperand& operand : program.operands) {
    block.add(operand.address);
    for (std::size_t axis = 0; axis < plan.kernel.rank; ++axis)
      block.add(axis < rank ? operand.strides[axis] : 0);
  }
  block.add(kernels::Divisor{program.shape[0], 0, 0});  // Nothing divides by the first.
  for (std::size_t axis = 1; axis < plan.kernel.rank; ++axis) {
    block.add(make_divisor(axis < rank ? program.shape[axis] : 1, plan.kernel.wide));
  }
  plan.scalars_offset = block.size();
  for (const std::uint64_t scalar : program.scalars) block.add(scalar);
  if (program.scalars.empty()) block.add(std::uint64_t{0});  // An array cannot be empty.
  block.add(std::int64_t{0});                                // A launch may set `last_block`.
  plan.geometry_offset = block.size();
}

}  // namespace cutwater::detail
