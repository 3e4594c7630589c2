// How Lowering adds operands, scalars and instructions to a program, within its limits. After a refusal each
// gives the value 0, and the walk unwinds.

#include <algorithm>

#include "array/plan/windows.hpp"
#include "array/schedule/lowering.hpp"

namespace cutwater::detail {

namespace {

/// Leaves a third of the parameters to the scalars and the geometry.
constexpr std::size_t most_operand_bytes = ParameterBlock::capacity * 2 / 3;

bool is_one_number(const KernelOperand& operand) {
  return operand.moved_by == 0 && std::ranges::count(operand.strides, 0) == std::ssize(operand.strides);
}

bool have_same_guards(const KernelOperand& a, const KernelOperand& b) {
  return std::ranges::equal(a.guards, b.guards, {}, &kernels::Guard::bounds, &kernels::Guard::bounds) &&
         std::ranges::equal(a.guards, b.guards, {}, &kernels::Guard::position, &kernels::Guard::position);
}

}  // namespace

KernelOperand Lowering::stored_operand(Slot slot, const Edge& edge, const Placement& placement,
                                       std::size_t region) {
  const auto size = static_cast<std::int64_t>(size_of(edge.dtype));
  const Facts& buffer = flow_[buffer_of_[slot]].facts;
  KernelOperand operand{
      .address = static_cast<std::uint64_t>(buffer.misalignment + edge.offset + placement.offset * size),
      .strides = placement.strides,
      .size = static_cast<std::uint8_t>(size),
      .exact = buffer.exact != 0,
      .slot = slot,
      .shifts = placement.shifts};
  if (is_one_number(operand)) return operand;
  auto* guard = operand.guards.data();
  for (const Range& range : regions_[region]) {
    const Bounds& bounds = bounds_[bounds_of(range)];
    if (refusal_) break;
    *guard++ = {static_cast<unsigned char>(program_.instructions[bounds.position].a),
                static_cast<unsigned char>(bounds.ends)};
  }
  return operand;
}

std::size_t Lowering::bounds_of(const Range& range) {
  const std::size_t index = std::ranges::find(bounds_, range, &Bounds::range) - bounds_.begin();
  if (index != bounds_.size()) return index;
  Placement along{0, Strides::filled(program_.shape.size(), 0)};
  along.strides[range.axis] = 1;
  if (range.shift != 0) {
    along.shifts = Shape::filled(program_.shape.size(), 0);
    along.shifts[range.axis] = range.shift;
  }
  const Value position = load_position(along);
  bounds_.push_back({range, position, scalar(range.first)});
  scalar(range.end);
  return index;
}

std::size_t Lowering::intern(const Region& region) {
  const std::size_t index = std::ranges::find(regions_, region) - regions_.begin();
  if (index == regions_.size()) regions_.push_back(region);
  return index;
}

std::size_t Lowering::intern(const Placement& placement) {
  const std::size_t index = std::ranges::find(places_, placement) - places_.begin();
  if (index == places_.size()) places_.push_back(placement);
  return index;
}

bool Lowering::add_input(const KernelOperand& operand) {
  const auto is_neighbour = [&](const KernelOperand& other) {
    return are_neighbours(program_.shape, operand, other);
  };
  const std::size_t count = program_.operands.size() + 1;
  const bool is_cheap = element_count(program_.shape) >= least_window_points &&
                        count * (1 + program_.shape.size()) * sizeof(std::uint64_t) <= most_operand_bytes &&
                        (is_one_number(operand) || std::ranges::any_of(program_.inputs(), is_neighbour));
  if ((!is_cheap && ++costly_inputs_ > Program::most_inputs) || count > Program::most_operands) refuse_size();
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
        have_same_guards(known, operand) && known.strides == operand.strides &&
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

/// A line that is computed at several places has its numbers once, so that the compiler sees what they share.
Value Lowering::load_number(const Edge& edge) {
  for (const auto& [number, value] : numbers_) {
    if (number == edge.number) return value;
  }
  const Value first = patched_scalar(Patch::With::number, edge.number);
  if (edge.dtype == DType::complex128) patched_scalar(Patch::With::number, edge.number + 1);
  return numbers_
      .emplace_back(edge.number, emit({.code = Instruction::Code::scalar, .dtype = edge.dtype, .a = first}))
      .second;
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
