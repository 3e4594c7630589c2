#include "array/plan/axes.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "array/layout.hpp"
#include "array/plan/gathers.hpp"

namespace cutwater::detail {
namespace {

using AxisList = SmallVector<std::uint8_t, 16>;

void reverse_axis(Program& program, std::size_t axis) {
  for (KernelOperand& operand : program.operands) {
    operand.address += (program.shape[axis] - 1) * operand.strides[axis] * std::max<int>(operand.size, 1);
    operand.strides[axis] = -operand.strides[axis];
    if (operand.is_rolled(axis)) operand.shifts[axis] = program.shape[axis] - operand.shifts[axis];
  }
}

bool continues(const Program& program, std::size_t outer, std::size_t inner) {
  return program.roles[outer] == program.roles[inner] &&
         std::ranges::all_of(program.operands, [&](const KernelOperand& operand) {
           return operand.strides[outer] == operand.strides[inner] * program.shape[inner] &&
                  !operand.is_rolled(inner);
         });
}

template <class Values>
void select(Values& values, const AxisList& axes) {
  SmallVector<typename Values::value_type, 16> chosen;
  for (const std::uint8_t axis : axes) chosen.push_back(values[axis]);
  values.resize(chosen.size());
  for (std::size_t axis = 0; axis < chosen.size(); ++axis) values[axis] = chosen[axis];
}

void add_unit_axis(Program& program) {
  program.shape.insert(program.shape.begin(), 1);
  program.roles.insert(program.roles.begin(), AxisRole::kept);
  // A single element looks like any dense row, so it needs no kernel of its own.
  const std::int64_t stride = program.passes == 0 ? 1 : 0;
  for (KernelOperand& operand : program.operands) {
    operand.strides.insert(operand.strides.begin(), stride);
    if (!operand.shifts.empty()) operand.shifts.insert(operand.shifts.begin(), 0);
  }
}

}  // namespace

const KernelOperand& largest_input(const Program& program) {
  const KernelOperand* largest = &program.output();
  std::int64_t most = 0;
  for (const KernelOperand& operand : program.inputs()) {
    const std::int64_t bytes = operand.moved_by != 0
                                   ? gathered_bytes(program, operand)
                                   : distinct_elements(program.shape, operand.strides) * operand.size;
    if (bytes > most && (operand.reduced || program.passes == 0)) {
      most = bytes;
      largest = &operand;
    }
  }
  return *largest;
}

bool varies(const KernelOperand& operand, std::size_t first, std::size_t end) {
  return std::any_of(operand.strides.begin() + first, operand.strides.begin() + end,
                     [](std::int64_t stride) { return stride != 0; });
}

std::size_t fastest_axis(const KernelOperand& operand) {
  // Less one and unsigned, a step of zero is the greatest.
  const auto step = [&](std::size_t axis) {
    return static_cast<std::uint64_t>(std::abs(operand.strides[axis]) - 1);
  };
  std::size_t fastest = operand.strides.size() - 1;
  for (std::size_t axis = fastest; axis-- > 0;) {
    if (step(axis) < step(fastest)) fastest = axis;
  }
  return fastest;
}

bool reduces_all_pairs(const Program& program) {
  constexpr std::int64_t least_reuse = 8;
  constexpr std::int64_t few_lines_bytes = 8192;  // Of the cache, in which any order of reading is quick.
  if (program.passes != 1 || program.spanning != 0 || !program.tables.empty() ||
      count_axes(program, AxisRole::inner) != 0)
    return false;
  const std::size_t across = fastest_axis(program.output());
  const std::int64_t results = distinct_elements(program.shape, program.output().strides);
  const auto is_reused = [&](const KernelOperand& input) {
    bool moves_down = false;
    for (std::size_t axis = 0; axis < program.shape.size(); ++axis)
      moves_down = moves_down || (program.roles[axis] == AxisRole::reduced && input.strides[axis] != 0);
    const std::int64_t elements = distinct_elements(program.shape, input.strides);
    return input.size == 0 || !moves_down ||
           ((std::abs(input.strides[across]) <= 1 || elements * input.size <= few_lines_bytes) &&
            elements * least_reuse <= element_count(program.shape));
  };
  return results >= 64 && std::ranges::all_of(program.inputs(), is_reused);
}

void simplify_axes(Program& program) {
  if (program.shape.size() == 1 && program.passes == 0 && program.output().strides[0] > 0) return;
  const KernelOperand& leader =
      program.spanning != 0 || reduces_all_pairs(program) ? program.output() : largest_input(program);
  const auto place = [&](std::uint8_t axis) {
    return std::pair(program.roles[axis], leader.strides[axis] == 0 ? INT64_MIN : -leader.strides[axis]);
  };
  AxisList order;
  for (std::size_t axis = 0; axis < program.shape.size(); ++axis) {
    if (program.shape[axis] == 1) continue;
    if (leader.strides[axis] < 0) reverse_axis(program, axis);
    order.insert(std::ranges::upper_bound(order, place(axis), {}, place), axis);
  }
  AxisList merged;
  for (const std::uint8_t axis : order) {
    if (!merged.empty() && continues(program, merged.back(), axis)) {
      for (KernelOperand& operand : program.operands) {
        if (operand.is_rolled(merged.back()))
          operand.shifts[axis] = operand.shifts[merged.back()] * program.shape[axis];
      }
      program.shape[axis] *= program.shape[merged.back()];
      merged.pop_back();
    }
    merged.push_back(axis);
  }
  select(program.shape, merged);
  select(program.roles, merged);
  for (KernelOperand& operand : program.operands) {
    select(operand.strides, merged);
    if (!operand.shifts.empty()) select(operand.shifts, merged);
  }
  if (merged.empty() || program.roles[0] != AxisRole::kept) add_unit_axis(program);
}

std::size_t count_axes(const Program& program, AxisRole role) {
  return std::ranges::count(program.roles, role);
}

std::int64_t count_items(const Program& program, std::size_t first, std::size_t end) {
  std::int64_t count = 1;
  for (std::size_t axis = first; axis < end; ++axis) count *= program.shape[axis];
  return count;
}

bool needs_wide_indices(const Program& program) {
  // Loops step past their end before they stop, by less than the margin.
  constexpr std::int64_t limit = (std::int64_t{1} << 31) - (std::int64_t{1} << 27);
  for (const Table& table : program.tables) {
    if (table.bytes >= static_cast<std::uint64_t>(limit) * table.size) return true;
  }
  return element_count(program.shape) >= limit ||
         std::ranges::any_of(program.operands, [&](const KernelOperand& operand) {
           const Reach reach = reach_of(program.shape, operand.strides);
           const std::int64_t start = operand.size == 0 ? static_cast<std::int64_t>(operand.address) : 0;
           return start + reach.highest >= limit || start + reach.lowest <= -limit;
         });
}

}  // namespace cutwater::detail
