#include <algorithm>
#include <cstdlib>

#include "array/layout.hpp"
#include "array/plan/arithmetic.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/windows.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {

using kernels::Mode;

namespace {

/// Short rows that do not hold whole words would leave most lanes idle.
bool wants_one_row(const Program& program, int width) {
  const KernelOperand& output = program.output();
  return program.shape.size() > 1 && program.shape.back() % width != 0 &&
         program.shape.back() * output.size < tuning::short_row_bytes &&
         std::ranges::all_of(program.outputs(), [&](const KernelOperand& each) {
           return is_dense(program.shape, each.strides);
         });
}

void classify_for_one_row(const Program& program, Plan& plan) {
  const std::size_t last = program.shape.size() - 1;
  const int width = full_width(program);
  classify_operands(program, last, width, true, plan);
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i) {
    const KernelOperand& operand = program.operands[i];
    if (distinct_elements(program.shape, operand.strides) == 1) continue;
    if (!is_dense(program.shape, operand.strides) || !operand.shifts.empty())
      plan.operands[i].mode = Mode::indexed;
  }
}

/// Whether two inputs are the same array, a row or two apart or rolled, as in a stencil.
bool inputs_share_rows(const Program& program) {
  if (program.shape.size() < 2) return false;
  const auto inputs = program.inputs();
  return std::ranges::any_of(inputs, [&](const KernelOperand& a) {
    const std::int64_t row = std::abs(a.strides[program.shape.size() - 2]) * a.size;
    return std::ranges::any_of(inputs, [&](const KernelOperand& b) {
      const auto distance = static_cast<std::int64_t>(b.address - a.address);
      const bool rolled_apart = distance == 0 && &a != &b && a.is_rolled(program.shape.size() - 2);
      return a.slot == b.slot && a.strides == b.strides &&
             (rolled_apart || (distance > row / 2 && distance < 3 * row));
    });
  });
}

/// How many times each of so many `threads` goes round.
int choose_turns(const Program& program, std::int64_t threads, const DeviceLimits& limits, const Plan& plan) {
  const auto is_position = [](const KernelOperand& input) { return input.size == 0; };
  const bool draws = generates(program) && std::ranges::all_of(program.inputs(), is_position);
  const auto inputs = std::span(plan.operands).subspan(program.output_count, program.inputs().size());
  const bool are_twins =
      inputs.size() > 1 && std::ranges::count(inputs, 0, &kernels::OperandClass::twin) == 1;
  const std::int64_t turns = draws ? tuning::drawing_turns : are_twins ? tuning::twins_turns : 1;
  return threads >= turns * tuning::least_turning_waves * limits.multiprocessors * limits.threads ? turns : 1;
}

/// Lays blocks across rows.
kernels::BandGeometry plan_bands(const kernels::WordGeometry& words, Plan& plan) {
  constexpr std::int64_t rows = kernels::BandGeometry::rows;
  const std::int64_t spans = divide_up(words.per_row.value, plan.threads * plan.kernel.unroll / rows);
  plan.blocks = spans * divide_up(words.count, words.per_row.value * rows);
  return {make_divisor(spans)};
}

/// Whether it is a stencil with many loads, each of which is followed by work on what it loaded.
bool has_many_loads(const Program& program, const Plan& plan) {
  const auto inputs = std::span(plan.operands).subspan(program.output_count, program.inputs().size());
  const auto is_moved = [](const kernels::OperandClass& input) {
    return input.mode == Mode::shifted || input.mode == Mode::tap;
  };
  return plan.kernel.width <= 4 && std::ranges::any_of(inputs, is_moved) &&
         std::ssize(inputs) >= tuning::many_loads;
}

/// Classifies the operands for words of at most `width` elements, and counts those.
kernels::WordGeometry cut_into_words(const Program& program, int width, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t last = program.shape.size() - 1;
  kernel.flat = wants_one_row(program, width);
  if (kernel.flat) {
    classify_for_one_row(program, plan);
    const std::int64_t lanes = element_count(program.shape) + most_lanes_before(program, kernel.width, 0);
    return {divide_up(lanes, kernel.width)};
  }
  while (last > 0 && width > program.shape[last]) width /= 2;
  classify_operands(program, last, width, true, plan);
  return count_words(program, plan, 0, last);
}

}  // namespace

bool is_launch_bound(const Program& program, const DeviceLimits& limits) {
  return !limits.interprets && element_count(program.shape) <= limits.multiprocessors * tuning::lean_threads;
}

void plan_map(const Program& program, const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t last = program.shape.size() - 1;
  const std::int64_t elements = element_count(program.shape);
  kernel.family = Family::map;
  kernels::WordGeometry words =
      cut_into_words(program, program.output().strides[last] == 1 ? choose_width(program, last) : 1, plan);
  // Aligned arrays keep one kernel for all sizes.
  const bool is_lean =
      is_launch_bound(program, limits) &&
      !std::ranges::all_of(std::span(plan.operands).first(program.operands.size()), is_whole_word);
  if (is_lean) words = cut_into_words(program, 1, plan);
  if (!kernel.flat) find_windows(program, true, plan);
  kernel.unroll =
      is_lean ? 1 : choose_unroll(program, plan, tuning::map_bytes_in_flight, kernel.width == 1 ? 8 : 4);
  if (has_many_loads(program, plan)) kernel.blocks = tuning::roomy_blocks;
  kernel.quick = !is_lean && suits_quick_forms(program);
  kernel.warps = tuning::map_threads / 32;
  plan.threads = kernel.threads();
  // A block holds several short rows anyway.
  kernel.banded = !kernel.flat && !is_lean && words.per_row.value > plan.threads * kernel.unroll &&
                  inputs_share_rows(program);
  if (!kernel.banded) kernel.run = choose_turns(program, words.count / kernel.unroll, limits, plan);
  if (kernel.run > 1 && words.count * kernel.width == elements) kernel.fills_words = true;
  plan.blocks = divide_up(words.count, std::int64_t{plan.threads} * kernel.unroll * kernel.run);
  write_parameters(program, plan);
  plan.parameters.add(words);
  if (kernel.banded) {
    plan.parameters.add(plan_bands(words, plan));
  } else {
    plan.parameters.add(elements);
  }
}

}  // namespace cutwater::detail
