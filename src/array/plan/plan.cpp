#include "array/plan/plan.hpp"

#include <algorithm>

#include "array/layout.hpp"
#include "array/plan/axes.hpp"
#include "array/plan/copies.hpp"
#include "array/plan/families.hpp"

namespace cutwater::detail {
namespace {

/// Rows shorter than a 32-byte sector are better taken several to a thread.
constexpr std::int64_t least_row_bytes = 32;

/// Whether every input about as large as `leader` is dense along an axis of the same role.
bool inputs_agree(const Program& program, const KernelOperand& leader) {
  const std::int64_t elements = distinct_elements(program.shape, leader.strides);
  return std::ranges::all_of(program.operands().subspan(1), [&](const KernelOperand& operand) {
    return operand.size == 0 || distinct_elements(program.shape, operand.strides) < elements ||
           program.roles[fastest_axis(operand)] == program.roles[fastest_axis(leader)];
  });
}

bool plan_reductions(const Program& program, const DeviceLimits& limits, Plan& plan) {
  if (program.roles.back() == AxisRole::inner) return plan_nested(program, plan);
  const KernelOperand& leader = program.spreads ? program.output() : largest_input(program);
  if (program.reductions > 1 && !inputs_agree(program, leader)) return false;
  const bool along_rows = program.roles[fastest_axis(leader)] == AxisRole::reduced;
  if (program.spreads || program.passes > 1) return along_rows && plan_rows(program, limits, plan);
  const bool one_result = count_items(program, 0, plan.kernel.kept_rank) == 1;
  if (one_result || (along_rows && program.shape.back() * leader.size >= least_row_bytes)) {
    return plan_rows(program, limits, plan);
  }
  plan_columns(program, limits, plan);
  return true;
}

}  // namespace

Verdict plan_kernel(Program& program, const DeviceLimits& limits, TileChoices& choices, Plan& plan) {
  simplify_axes(program);
  if (program.shape.size() > 1) widen_copy(program);
  plan.kernel = {.wide = needs_wide_indices(program),
                 .rank = static_cast<std::uint8_t>(program.shape.size()),
                 .kept_rank = static_cast<std::uint8_t>(count_axes(program, AxisRole::kept))};
  plan.shared = 0;
  plan.partial_bytes = 0;
  if (program.passes != 0) {
    if (!plan_reductions(program, limits, plan)) return Verdict::reduce_first;
  } else if (program.shape.size() == 1 || !plan_tile(program, limits, choices, plan)) {
    plan_map(program, plan);
  }
  return plan.parameters.overflowed() ? Verdict::too_large : Verdict::planned;
}

}  // namespace cutwater::detail
