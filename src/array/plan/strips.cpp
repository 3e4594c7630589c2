// The geometry of kernels/strips.cuh: how a block's threads lie, and along which axis they walk.

#include <algorithm>
#include <cstdlib>

#include "array/layout.hpp"
#include "array/plan/axes.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"
#include "core/numbers/rounding.hpp"
#include "strips.hpp"

namespace cutwater::detail {
namespace {

/// The threads along each axis. Short last axes are covered whole, and the next is cut into equal pieces.
Shape lay_out_strip(const Shape& shape) {
  Shape threads = Shape::filled(shape.size(), 1);
  std::int64_t count = 1;
  for (std::size_t axis = shape.size(); axis-- > 0 && count < tuning::least_strip_threads;) {
    const std::int64_t pieces = divide_up(shape[axis], tuning::strip_threads / count);
    threads[axis] = divide_up(shape[axis], pieces);
    if (pieces > 1 && count == 1) threads[axis] = round_up(threads[axis], 32);
    count *= threads[axis];
  }
  return threads;
}

/// Of the axes that are long enough, the one on which a step moves least far through the largest input, so
/// that what the next step reads is in the cache. Where none is, the longest.
std::size_t choose_walk(const Program& program, const Shape& threads) {
  const KernelOperand& leader = largest_input(program);
  const auto rank_of = [&](std::size_t axis) {
    const std::int64_t steps = divide_up(program.shape[axis], threads[axis]);
    return std::pair(-std::min(steps, tuning::least_strip_steps),
                     std::abs(leader.strides[axis]) * threads[axis]);
  };
  std::size_t best = threads.size() - 1;
  for (std::size_t axis = best; axis-- > 0;) {
    if (rank_of(axis) < rank_of(best)) best = axis;
  }
  return best;
}

std::uint64_t find_even_operands(const Program& program, const Shape& threads) {
  std::uint64_t even = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(program.operands.size(), 64); ++i) {
    const Strides& strides = program.operands[i].strides;
    bool is_even = true;
    std::int64_t expected = strides.back();
    for (std::size_t axis = threads.size(); axis-- > 0; expected *= threads[axis])
      is_even = is_even && (threads[axis] == 1 || strides[axis] == expected);
    even |= std::uint64_t{is_even ? 1U : 0U} << i;
  }
  return even;
}

}  // namespace

bool plans_for_interpreter(const Program& program, const DeviceLimits& limits) {
  return limits.interprets && element_count(program.shape) >= tuning::least_interpreted_elements;
}

bool wants_strips(const Program& program, const DeviceLimits& limits) {
  // A roll's offsets do not rise by a constant, and the lanes of a random draw share their work.
  return plans_for_interpreter(program, limits) && !program.has_rolls() && !generates(program);
}

void plan_strips(const Program& program, const DeviceLimits& limits, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  kernel.family = Family::strips;
  kernel.warps = tuning::strip_threads / 32;
  classify_operands(program, program.shape.size() - 1, 1, true, plan);
  write_parameters(program, plan);

  const Shape threads = lay_out_strip(program.shape);
  const std::size_t walk = choose_walk(program, threads);
  plan.threads = static_cast<int>(element_count(threads));
  const std::int64_t wanted_blocks = tuning::strip_blocks_per_core * limits.multiprocessors;
  const std::int64_t most_steps = std::clamp(element_count(program.shape) / (plan.threads * wanted_blocks),
                                             tuning::least_strip_steps, tuning::most_strip_steps);
  plan.blocks = 1;
  for (std::size_t axis = 0; axis < threads.size(); ++axis) {
    const std::int64_t strips = divide_up(program.shape[axis], threads[axis]);
    const std::int64_t steps = axis == walk ? divide_up(strips, divide_up(strips, most_steps)) : 1;
    const std::int64_t blocks = divide_up(strips, steps);
    plan.parameters.add(
        kernels::StripAxis{make_divisor(blocks), make_divisor(threads[axis]), steps * threads[axis]});
    plan.blocks *= blocks;
  }
  plan.parameters.add(kernels::StripWalk{static_cast<int>(walk), static_cast<int>(threads[walk]),
                                         find_even_operands(program, threads)});
}

}  // namespace cutwater::detail
