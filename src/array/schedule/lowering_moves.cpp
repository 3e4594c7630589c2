// How Lowering fuses the operations that move elements: concatenations, rolls and reads by index.

#include <algorithm>

#include "array/schedule/lowering.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

/// Whether a concatenation that is a root has an output for each part, over the space of one. That computes
/// each part only where it is wanted, and what the parts share only once.
bool Lowering::writes_parts(Slot slot) const {
  const Vertex& vertex = flow_[slot];
  if (vertex.kind != NodeKind::concat) return false;
  if (!has_few_parts(vertex.edge_count, vertex.dtype)) return true;
  const std::span<const Edge> parts = flow_.inputs(slot);
  // Narrow elements that alternate between the parts are better written as whole words.
  const std::int64_t run = parts[0].length * dense_strides(vertex.shape)[vertex.axis];
  if (size_of(vertex.dtype) < 4 && run < 16) return false;
  return std::ranges::all_of(parts, [&](const Edge& part) { return part.length == parts[0].length; }) &&
         std::ranges::any_of(parts, [&](const Edge& part) { return flow_[part.source].is_elementwise(); });
}

/// Each point's coordinate on the value's own `axis`.
std::optional<Placement> Lowering::coordinate_along(Slot slot, const Context& context) const {
  const Vertex& vertex = flow_[slot];
  Strides along = Strides::filled(vertex.shape.size(), 0);
  along[vertex.axis] = 1;
  return compose(program_.shape, places_[context.place], vertex.shape, along);
}

/// Every part is computed everywhere, from loads that are guarded by the position along the axis.
Value Lowering::lower_parts(Slot slot, std::span<const Edge> parts, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const std::optional<Placement> coordinate = coordinate_along(slot, context);
  if (!coordinate) return refuse(Cut::layout, slot);
  const Value position = load_position(*coordinate);
  if (refusal_) return 0;
  Part part{slot, 0, 0, static_cast<std::uint8_t>(program_.instructions[position].a),
            static_cast<std::uint8_t>(scalar(0))};
  std::int64_t end = 0;
  for (const Edge& edge : parts) scalar(end += edge.length);

  const Slot outer = open_concat_;
  if (outer == no_slot && writes_parts(slot)) open_concat_ = slot;
  Value result = 0;
  Shape shape = vertex.shape;
  for (const Edge& edge : parts) {
    shape[vertex.axis] = part.length = edge.length;
    const Value value = lower_input(edge, shape, {context.place, part}, slot);
    if (part.start == 0) {
      result = value;
    } else {
      const Value earlier =
          emit({.code = Code::before, .dtype = DType::bool_, .a = position, .b = part.bounds});
      result =
          emit({Code::apply, vertex.dtype, static_cast<std::uint8_t>(Op::where), earlier, result, value});
    }
    part.start += edge.length;
    ++part.bounds;
  }
  open_concat_ = outer;
  return result;
}

/// Where the rolled axis is one of the space's, all beneath is read at shifted coordinates, however many
/// axes are rolled. Elsewhere a roll is its input's two ends, swapped.
Value Lowering::lower_roll(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const Edge& edge = flow_.inputs(slot)[0];
  const std::int64_t length = vertex.shape[vertex.axis];
  const std::int64_t step = dense_strides(vertex.shape)[vertex.axis];
  const std::optional<Placement> coordinate = coordinate_along(slot, context);
  Placement placement = places_[context.place];
  for (std::size_t axis = 0; coordinate && axis < program_.shape.size(); ++axis) {
    const std::int64_t direction = coordinate->strides[axis];
    if (direction == 0 || program_.shape[axis] != length || placement.strides[axis] != direction * step)
      continue;
    placement.shifts.resize(program_.shape.size(), 0);
    placement.shifts[axis] = (placement.shifts[axis] + length - direction * vertex.detail) % length;
    if (std::ranges::count(placement.shifts, 0) == std::ssize(placement.shifts)) placement.shifts.clear();
    return lower_input(edge, vertex.shape, {intern(placement), {}}, slot);
  }
  std::array ends{edge, edge};
  ends[0].length = vertex.detail;
  ends[1].length = length - vertex.detail;
  ends[0].offset +=
      ends[1].length * edge.strides[vertex.axis] * static_cast<std::int64_t>(size_of(edge.dtype));
  ends[0].dense = ends[1].dense = false;
  if (!is_loaded(edge.source)) return refuse(Cut::layout, slot);
  return lower_parts(slot, ends, context);
}

Value Lowering::lower_locate(Slot slot, const Context& context) {
  const std::span<const Edge> inputs = flow_.inputs(slot);
  const Value index = lower_input(inputs[0], flow_[slot].shape, context, slot);
  const Value first = patched_scalar(Patch::With::number, inputs[1].number);
  patched_scalar(Patch::With::number, inputs[2].number);
  const Value report = patched_scalar(Patch::With::address, inputs[3].source);
  if (!refusal_) program_.scalars[report] = flow_[inputs[3].source].facts.misalignment;
  return emit({.code = Code::locate, .dtype = DType::int64, .a = index, .b = first}, pass_of_[index]);
}

Value Lowering::lower_gather(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const Edge& table = flow_.inputs(slot)[0];
  const Edge& offsets = flow_.inputs(slot)[1];
  if (!is_loaded(table.source)) return refuse(Cut::elements);
  const std::optional<Placement> placement = place_view(context, vertex.shape, table.strides);
  if (!placement || !placement->shifts.empty()) return refuse(Cut::layout, slot);
  const Value move = lower_input(offsets, vertex.shape, context, slot);
  if (refusal_) return 0;
  const std::optional<std::uint32_t> moved_by = operands_under(move);
  if (!moved_by) return refuse(Cut::elements);

  const auto index = static_cast<Value>(program_.operands.size());
  KernelOperand operand = stored_operand(table.source, table, *placement, {});
  if (!add_input(operand)) return 0;
  program_.operands[index].move_alignment = vertex.op;
  program_.operands[index].moved_by = *moved_by | 1U << index;
  program_.tables.push_back({flow_[table.source].bytes, operand.size});
  return emit({.code = Code::gather, .dtype = vertex.dtype, .a = move, .b = index});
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
    for (const Value argument : instruction.arguments()) needed[argument] = true;
  }
  return operands;
}

}  // namespace cutwater::detail
