// How Lowering fits reductions into one iteration space.

#include <algorithm>

#include "array/graph/lowering.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// Each keeps a state in every thread, and in shared memory.
constexpr int most_reductions = 6;

/// An inner reduction's elements are all in registers at once.
constexpr std::int64_t most_inner_elements = 64;

std::int64_t reduced_count(const Node& node) {
  std::int64_t count = 1;
  for (std::size_t axis = node.axis; axis < node.shape.size(); ++axis) count *= node.shape[axis];
  return count;
}

}  // namespace

Lowering::Value Lowering::lower_reduction(Node& node, const Context& context) {
  AxisRole role = AxisRole::reduced;
  if (repeating_ != nullptr || ++program_.reductions > most_reductions ||
      !choose_role(node, context.place, role)) {
    return give_up(&node);
  }

  // The role's axes count the reduced elements, which follow each result's place in the node's shape.
  const std::int64_t count = reduced_count(node);
  Placement position{0, Strides::filled(program_.shape.size(), 0)};
  Placement element = places_[context.place];
  element.offset *= count;
  std::int64_t stride = 1;
  for (std::size_t axis = program_.shape.size(); axis-- > 0;) {
    if (program_.roles[axis] == role && program_.shape[axis] != 1)
      position.strides[axis] = std::exchange(stride, stride * program_.shape[axis]);
    element.strides[axis] = element.strides[axis] * count + position.strides[axis];
  }

  const Value index = takes_position(static_cast<Reducer>(node.op)) ? load_position(position) : 0;
  const AxisRole outside = std::exchange(inside_, role);
  const Value value = lower_input(node.inputs()[0], node.shape, {intern(element), {}}, &node);
  inside_ = outside;
  if (earliest_reduction_ == nullptr && &node != root_) earliest_reduction_ = &node;
  if (role == AxisRole::inner)
    return emit({Code::reduce_inner, node.dtype, node.op, value, index}, pass_of_[value]);
  const auto pass = static_cast<std::uint8_t>(pass_of_[value] + 1);
  program_.passes = std::max<int>(program_.passes, pass);
  return emit({Code::reduce, node.dtype, node.op, value, index, pass}, pass);
}

/// Finds or makes the axes that a reduction can run over.
bool Lowering::choose_role(const Node& node, std::size_t place, AxisRole& role) {
  const std::int64_t count = reduced_count(node);
  std::int64_t items[3] = {1, 1, 1};    // On the axes of each role.
  std::int64_t repeats[3] = {1, 1, 1};  // How often those axes repeat each of the node's results.
  for (std::size_t axis = 0; axis < program_.shape.size(); ++axis) {
    const auto index = static_cast<int>(program_.roles[axis]);
    items[index] *= program_.shape[axis];
    if (places_[place].strides[axis] == 0) repeats[index] *= program_.shape[axis];
  }
  const std::int64_t kept_repeats = repeats[0];
  const std::int64_t reduced_repeats = repeats[1];
  const std::int64_t reduced_items = items[1];
  const std::int64_t inner_items = items[2];

  if (reduced_items == 1) {
    if (kept_repeats == 1) {
      append_axes(node, AxisRole::reduced);
      return true;
    }
    // The result is broadcast back. If over as many elements as it came from, those axes can serve for both.
    if (kept_repeats != count) return false;
    for (std::size_t axis = 0; axis < program_.shape.size(); ++axis) {
      if (places_[place].strides[axis] == 0) program_.roles[axis] = AxisRole::reduced;
    }
    return program_.spreads = true;
  }
  if (kept_repeats != 1 || inside_ == AxisRole::inner) return false;
  if (reduced_repeats == reduced_items) return count == reduced_items;
  if (reduced_repeats != 1 || inside_ != AxisRole::reduced || program_.spreads || count > most_inner_elements)
    return false;
  role = AxisRole::inner;
  if (inner_items == 1) append_axes(node, role);
  return inner_items == 1 || inner_items == count;
}

void Lowering::append_axes(const Node& node, AxisRole role) {
  for (std::size_t axis = node.axis; axis < node.shape.size(); ++axis) {
    program_.shape.push_back(node.shape[axis]);
    program_.roles.push_back(role);
  }
  for (Placement& placement : places_) placement.strides.resize(program_.shape.size(), 0);
  for (KernelOperand& operand : program_.operands()) operand.strides.resize(program_.shape.size(), 0);
}

void Lowering::mark_reduced_operands() {
  std::array<bool, Program::most_instructions + 1> reduced{};
  for (std::size_t number = program_.instructions.size(); number-- > 0;) {
    const Instruction& instruction = program_.instructions[number];
    if (!reduced[number] && instruction.code < Code::reduce) continue;
    const Value values[] = {instruction.a, instruction.b, instruction.c};
    for (const Value value : std::span(values).first(instruction.value_count())) reduced[value] = true;
    if (instruction.code == Code::load) program_.operand_slots[instruction.a].reduced = true;
    if (instruction.code == Code::gather) program_.operand_slots[instruction.b].reduced = true;
  }
}

}  // namespace cutwater::detail
