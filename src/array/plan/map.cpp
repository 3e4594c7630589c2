#include <algorithm>
#include <cstdlib>

#include "array/layout.hpp"
#include "array/plan/families.hpp"
#include "array/plan/tuning.hpp"
#include "array/plan/words.hpp"

namespace cutwater::detail {

using kernels::Mode;

namespace {

/// Short rows that do not hold whole words would leave most lanes idle.
bool wants_one_row(const Program& program, int width) {
  const KernelOperand& output = program.output();
  return program.shape.size() > 1 && program.shape.back() % width != 0 &&
         program.shape.back() * output.size < tuning::short_row_bytes &&
         is_dense(program.shape, output.strides);
}

void classify_for_one_row(const Program& program, Plan& plan) {
  const std::size_t last = program.shape.size() - 1;
  const int width = full_width(program);
  classify_operands(program, last, width, true, plan);
  for (std::size_t i = 1; i < program.operand_count; ++i) {
    const KernelOperand& operand = program.operand_slots[i];
    if (distinct_elements(program.shape, operand.strides) == 1) continue;
    if (!is_dense(program.shape, operand.strides)) plan.operands[i].mode = Mode::indexed;
  }
}

/// Whether two inputs are the same array, a few steps apart along `axis`, as in a stencil.
bool inputs_overlap_along(const Program& program, std::size_t axis) {
  const auto inputs = program.operands().subspan(1);
  return std::ranges::any_of(inputs, [&](const KernelOperand& a) {
    const std::int64_t step = std::abs(a.strides[axis]) * a.size;
    return std::ranges::any_of(inputs, [&](const KernelOperand& b) {
      const auto distance = static_cast<std::int64_t>(b.address - a.address);
      return distance > step / 2 && distance < 3 * step && a.strides == b.strides;
    });
  });
}

/// Lays blocks across rows, where rows are too long for a block to hold several that share inputs.
kernels::BandGeometry plan_bands(const Program& program, const kernels::WordGeometry& words, Plan& plan) {
  std::int64_t distance = words.per_row.value;
  for (std::size_t axis = program.shape.size() - 1; axis-- > 0; distance *= program.shape[axis]) {
    if (distance < plan.threads || tuning::band_rows == 1 || !inputs_overlap_along(program, axis)) continue;
    plan.kernel.banded = true;
    plan.kernel.unroll = tuning::band_unroll;
    const std::int64_t span = plan.threads * plan.kernel.unroll / tuning::band_rows;
    const std::int64_t spans = divide_up(distance, span);
    plan.blocks = spans * divide_up(words.count, distance * tuning::band_rows);
    return {distance, make_divisor(spans), make_divisor(span), static_cast<int>(tuning::band_rows)};
  }
  return {};
}

}  // namespace

void plan_map(const Program& program, Plan& plan) {
  KernelClass& kernel = plan.kernel;
  const std::size_t last = program.shape.size() - 1;
  const std::int64_t elements = element_count(program.shape);
  int width = program.output().strides[last] == 1 ? choose_width(program, last) : 1;
  kernels::WordGeometry words{};
  kernel.family = Family::map;
  kernel.flat = wants_one_row(program, width);
  if (kernel.flat) {
    classify_for_one_row(program, plan);
    words.count = divide_up(elements + most_lanes_before(program, kernel.width, 0), kernel.width);
  } else {
    while (last > 0 && width > program.shape[last]) width /= 2;
    classify_operands(program, last, width, true, plan);
    words = count_words(program, plan, 0, last);
  }
  kernel.unroll = choose_unroll(program, plan, tuning::map_bytes_in_flight, kernel.width == 1 ? 8 : 4);
  kernel.warps = tuning::map_threads / 32;
  plan.threads = kernel.threads();
  plan.blocks = divide_up(words.count, plan.threads * kernel.unroll);
  const kernels::BandGeometry bands = kernel.flat ? kernels::BandGeometry{} : plan_bands(program, words, plan);
  write_parameters(program, plan);
  plan.parameters.add(words);
  plan.parameters.add(bands);
  plan.parameters.add(elements);
}

}  // namespace cutwater::detail
