// How Lowering adds operands, scalars and instructions to a program, within its limits. After a refusal each
// gives the value 0, and the walk unwinds.

#include <algorithm>

#include "array/schedule/lowering.hpp"

namespace cutwater::detail {

KernelOperand Lowering::stored_operand(Slot slot, const Edge& edge, const Placement& placement,
                                       const Part& part) {
  const auto size = static_cast<std::int64_t>(size_of(edge.dtype));
  const Facts& buffer = flow_[buffer_of_[slot]].facts;
  return {.address = static_cast<std::uint64_t>(buffer.misalignment + edge.offset + placement.offset * size),
          .strides = placement.strides,
          .size = static_cast<std::uint8_t>(size),
          .guard = part.guard,
          .bounds = part.bounds,
          .exact = buffer.exact != 0,
          .slot = slot,
          .shifts = placement.shifts};
}

std::size_t Lowering::intern(const Placement& placement) {
  const std::size_t index = std::ranges::find(places_, placement) - places_.begin();
  if (index == places_.size()) places_.push_back(placement);
  return index;
}

bool Lowering::add_input(const KernelOperand& operand) {
  if (program_.inputs().size() == Program::most_inputs || program_.operands.size() == Program::most_operands)
    refuse_size();
  if (refusal_) return false;
  program_.operands.push_back(operand);
  // An inner reduction may have added axes since the operand was placed.
  program_.operands.back().strides.resize(program_.shape.size(), 0);
  return true;
}

Value Lowering::load(const KernelOperand& operand, DType dtype) {
  if (refusal_) return 0;
  for (std::size_t i = program_.output_count; i < program_.operands.size(); ++i) {
    const KernelOperand& known = program_.operands[i];
    if (known.slot == operand.slot && known.address == operand.address && known.size == operand.size &&
        known.guard == operand.guard && known.bounds == operand.bounds && known.strides == operand.strides &&
        known.shifts == operand.shifts && known.moved_by == 0 &&
        program_.instructions[value_of_[i]].dtype == dtype) {
      return value_of_[i];
    }
  }
  const auto index = static_cast<Value>(program_.operands.size());
  if (!add_input(operand)) return 0;
  return value_of_[index] = emit({.code = Instruction::Code::load, .dtype = dtype, .a = index});
}

Value Lowering::load_position(const Placement& placement) {
  return load({.address = static_cast<std::uint64_t>(placement.offset),
               .strides = placement.strides,
               .shifts = placement.shifts},
              DType::int64);
}

Value Lowering::scalar(std::uint64_t bits) {
  if (program_.scalars.size() == Program::most_scalars) return refuse_size();
  program_.scalars.push_back(bits);
  return program_.scalars.size() - 1;
}

Value Lowering::patched_scalar(Patch::With with, std::uint32_t index) {
  const Value number = scalar(0);
  lowered_.scalar_patches.push_back({with, index, number});
  return number;
}

Value Lowering::cast(Value value, DType dtype) {
  if (refusal_ || program_.instructions[value].dtype == dtype) return value;
  return emit({.code = Instruction::Code::cast, .dtype = dtype, .a = value}, pass_of_[value]);
}

Value Lowering::emit(Instruction instruction, int pass) {
  if (refusal_) return 0;
  const std::size_t number = program_.instructions.size();
  if (number == Program::most_instructions) return refuse_size();
  program_.instructions.push_back(instruction);
  pass_of_[number] = pass;
  return number;
}

Value Lowering::refuse(Cut cut, Slot obstacle, Reason reason) {
  // Written in parts, a concatenation has no guards, and so no such obstacle beneath it.
  if (!refusal_) refusal_ = {cut, open_concat_ != no_slot ? open_concat_ : obstacle, reason};
  return 0;
}

/// In `a + (b + (c + ...))` a limit can be reached before any part is complete.
Value Lowering::refuse_size() {
  return refuse(Cut::limit, lowered_.largest_part != no_slot ? lowered_.largest_part : innermost_,
                Reason::limit);
}

}  // namespace cutwater::detail
