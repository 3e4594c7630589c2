// How Lowering fuses reads by index.

#include "array/graph/lowering.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// A gather that a kernel would repeat this often, over this many elements, is cheaper stored.
constexpr std::int64_t most_repeats = 4;
constexpr std::int64_t least_elements_to_store = 1 << 20;

bool repeats_much(const Shape& space, const Placement& placement) {
  const std::int64_t elements = element_count(space);
  return elements >= least_elements_to_store &&
         elements / most_repeats > distinct_elements(space, placement.strides);
}

}  // namespace

Lowering::Value Lowering::lower_locate(Node& node, const Context& context) {
  const std::span<const Input> inputs = node.inputs();
  const Value index = lower_input(inputs[0], node.shape, context, &node);
  const Value first = scalar(inputs[1].number[0]);
  scalar(inputs[2].number[0]);
  scalar(stored_operand(inputs[3], {}, {}).address);
  return emit({.code = Code::locate, .dtype = DType::int64, .a = index, .b = first}, pass_of_[index]);
}

Lowering::Value Lowering::lower_gather(Node& node, const Context& context) {
  const Input& table = node.inputs()[0];
  const Input& offsets = node.inputs()[1];
  if (Node* producer = table.producer()) return give_up(producer);
  if (repeats_much(program_.shape, places_[context.place])) return give_up(&node);
  const Value move = lower_input(offsets, node.shape, context, &node);
  if (obstacle_ != nullptr) return 0;
  const std::optional<std::uint32_t> moved_by = operands_under(move);
  if (!moved_by) return give_up(offsets.producer());
  const std::optional<Placement> placement = place_view(context, node.shape, table.strides);
  if (!placement) return give_up(&node);
  if (program_.operand_count == Program::most_operands) return give_up(part_to_store());

  const auto index = static_cast<std::uint8_t>(program_.operand_count++);
  KernelOperand& operand = program_.operand_slots[index] = stored_operand(table, *placement, {});
  operand.move_alignment = node.op;
  operand.moved_by = *moved_by | 1U << index;
  program_.tables.push_back({table.storage->address, table.storage->bytes(), operand.size});
  return emit({.code = Code::gather, .dtype = node.dtype, .a = move, .b = index});
}

/// A bit for each operand that the value depends on. It is empty if the value needs a reduction, since a
/// kernel gathers while it loads.
std::optional<std::uint32_t> Lowering::operands_under(Value value) const {
  static_assert(Program::most_operands <= 32);
  std::uint32_t operands = 0;
  std::array<bool, Program::most_instructions> needed{};
  needed[value] = true;
  for (std::size_t number = value + 1; number-- > 0;) {
    if (!needed[number]) continue;
    const Instruction& instruction = program_.instructions[number];
    if (instruction.code >= Code::reduce) return std::nullopt;
    if (instruction.code == Code::load) operands |= 1U << instruction.a;
    if (instruction.code == Code::gather) operands |= 1U << instruction.b;
    const Value values[] = {instruction.a, instruction.b, instruction.c};
    for (const Value argument : std::span(values).first(instruction.value_count())) needed[argument] = true;
  }
  return operands;
}

}  // namespace cutwater::detail
