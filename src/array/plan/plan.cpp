#include "array/plan/plan.hpp"

#include <algorithm>
#include <climits>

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
  return std::ranges::all_of(program.inputs(), [&](const KernelOperand& operand) {
    return operand.size == 0 || distinct_elements(program.shape, operand.strides) < elements ||
           program.roles[fastest_axis(operand)] == program.roles[fastest_axis(leader)];
  });
}

/// Whether the outputs that span every axis are all dense along the same one.
bool outputs_agree(const Program& program) {
  return std::ranges::all_of(program.outputs().first(program.spanning), [&](const KernelOperand& output) {
    return fastest_axis(output) == fastest_axis(program.output());
  });
}

/// A kernel has a bit for each rolled axis, and a scalar.
bool add_shifts(Program& program, Plan& plan) {
  for (std::size_t i = 0; i < program.operands.size(); ++i) {
    const KernelOperand& operand = program.operands[i];
    plan.operands[i] = {};
    if (operand.shifts.empty()) continue;
    plan.operands[i].shifts = program.scalars.size();
    for (std::size_t axis = 0; axis < program.shape.size(); ++axis) {
      if (!operand.is_rolled(axis)) continue;
      if (axis >= CHAR_BIT || program.scalars.size() == UCHAR_MAX) return false;
      plan.operands[i].rolled |= 1 << axis;
      program.scalars.push_back(operand.shifts[axis]);
    }
  }
  return true;
}

bool plan_reductions(const Program& program, const DeviceLimits& limits, Plan& plan) {
  if (program.crosswise) return plan_crosswise(program, limits, plan);
  if (program.roles.back() == AxisRole::inner) return plan_nested(program, plan);
  if (reduces_all_pairs(program)) {
    plan_columns(program, limits, plan);
    return true;
  }
  const KernelOperand& leader = program.spanning != 0 ? program.output() : largest_input(program);
  if ((program.reductions > 1 || program.spanning != 0) && !inputs_agree(program, leader)) return false;
  // Only a tile reads and writes whole sectors of a permutation.
  if (program.spanning != 0 && !program.spreads && wants_tile(program)) return false;
  const bool along_rows = program.roles[fastest_axis(leader)] == AxisRole::reduced;
  if (program.spreads || program.passes > 1)
    return along_rows ? plan_rows(program, limits, plan) : plan_resident_columns(program, limits, plan);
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
  if (!add_shifts(program, plan)) return Verdict::too_large;
  if (!outputs_agree(program)) return Verdict::apart;
  if (program.passes != 0) {
    if (!plan_reductions(program, limits, plan)) return Verdict::apart;
  } else if (wants_strips(program, limits)) {
    plan_strips(program, limits, plan);
  } else if (is_launch_bound(program, limits)) {
    plan_map(program, limits, plan);
  } else if (!wants_tile(program) || !plan_tile(program, limits, choices, plan)) {
    if (program.is_divisible && wants_tile(program)) return Verdict::apart;
    plan_map(program, limits, plan);
  }
  return plan.parameters.overflowed() ? Verdict::too_large : Verdict::planned;
}

}  // namespace cutwater::detail
