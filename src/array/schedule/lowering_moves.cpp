// How Lowering fuses the operations that move elements: concatenations, rolls and reads by index.

#include <algorithm>

#include "array/schedule/lowering.hpp"
#include "core/numbers/rounding.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// The points `k` of a range for which `k * step` is from `low` up to `high`.
Range narrowed(Range range, std::int64_t low, std::int64_t high, std::int64_t step) {
  const auto steps_to = [size = std::abs(step)](std::int64_t bound) {
    return bound > 0 ? divide_up(bound, size) : 0;
  };
  range.first = std::max(range.first, steps_to(step > 0 ? low : 1 - high));
  range.end = std::min(range.end, steps_to(step > 0 ? high : 1 - low));
  return range;
}

}  // namespace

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
  return place_view(context, vertex.shape, along);
}

/// The points along one of the space's axes that the context has.
Range Lowering::range_along(std::size_t axis, const Context& context) const {
  const Region& region = regions_[context.region];
  const Range* const known = std::ranges::find(region, axis, &Range::axis);
  const Shape& shifts = places_[context.place].shifts;
  return known != region.end() ? *known
                               : Range{axis, 0, program_.shape[axis], shifts.empty() ? 0 : shifts[axis]};
}

/// Each part that the context reaches is computed everywhere, from loads that are guarded by its region. A
/// stencil's view of a padded array reaches few of the margins.
Value Lowering::lower_parts(Slot slot, std::span<const Edge> parts, const Context& context) {
  const std::optional<Placement> coordinate = coordinate_along(slot, context);
  const auto moves = [](std::int64_t stride) { return stride != 0; };
  // A reshape has split the axis. What was reshaped has a space of its own, in which all its moves fuse.
  if (!coordinate || std::ranges::count_if(coordinate->strides, moves) > 1)
    return refuse(Cut::layout, innermost_ == slot ? stretch_.top : slot);
  const std::size_t axis = std::ranges::find_if(coordinate->strides, moves) - coordinate->strides.begin();
  const bool is_fixed = axis == program_.shape.size();
  const Range all = is_fixed ? Range{0, 0, 1} : range_along(axis, context);
  const std::int64_t step = is_fixed ? 1 : coordinate->strides[axis];
  Region others = regions_[context.region];
  if (Range* own = std::ranges::find(others, axis, &Range::axis); own != others.end()) others.erase(own);

  const Slot outer = open_concat_;
  if (outer == no_slot && writes_parts(slot)) open_concat_ = slot;
  std::optional<Value> result;
  std::int64_t end = 0;
  for (const Edge& edge : parts) {
    const std::int64_t start = std::exchange(end, end + edge.length);
    const Range range = narrowed(all, start - coordinate->offset, end - coordinate->offset, step);
    if (range.first >= range.end || refusal_) continue;
    if (range == all) {
      result = lower_part(slot, edge, start, context);
      continue;
    }
    if (others.size() == kernels::most_guards) refuse(Cut::layout, slot);
    if (refusal_) continue;
    Region region = others;
    region.push_back(range);
    const Value value = lower_part(slot, edge, start, {context.place, intern(region)});
    result = result ? choose_part(range, step > 0, *result, value, flow_[slot].dtype) : value;
  }
  open_concat_ = outer;
  return result.value_or(0);
}

Value Lowering::lower_part(Slot slot, const Edge& edge, std::int64_t start, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const Slot source = source_seen(edge, shape_read(vertex, edge));
  if (!is_loaded(source) && flow_[source].dtype != edge.dtype)
    refuse(Cut::layout, source, Reason::reinterpreted);
  // The part's steps, over the whole one's shape.
  std::optional<Placement> placement = place_view(context, vertex.shape, edge.strides);
  if (!placement || refusal_) return refuse(Cut::layout, slot);
  placement->offset -= start * edge.strides[vertex.axis];
  return lower_placed(edge, source, *placement, context.region);
}

/// `value` in its range, and `earlier` in those of the parts before, which lie below it if the axis
/// `ascends`.
Value Lowering::choose_part(const Range& range, bool ascends, Value earlier, Value value, DType dtype) {
  Bounds& bounds = bounds_[bounds_of(range)];
  std::optional<Value>& is_below = bounds.is_below[ascends ? 0 : 1];
  if (!is_below) {
    const auto end = static_cast<Value>(bounds.ends + (ascends ? 0 : 1));
    is_below = emit({.code = Code::before, .dtype = DType::bool_, .a = bounds.position, .b = end});
  }
  if (!ascends) std::swap(earlier, value);
  return emit({Code::apply, dtype, static_cast<std::uint8_t>(Op::where), *is_below, earlier, value},
              std::max(pass_of_[earlier], pass_of_[value]));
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
    if (direction == 0 || program_.shape[axis] != length || placement.strides[axis] != direction * step ||
        std::ranges::count(regions_[context.region], axis, &Range::axis) != 0)
      continue;
    placement.shifts.resize(program_.shape.size(), 0);
    placement.shifts[axis] = (placement.shifts[axis] + length - direction * vertex.detail) % length;
    if (std::ranges::count(placement.shifts, 0) == std::ssize(placement.shifts)) placement.shifts.clear();
    return lower_input(edge, vertex.shape, {intern(placement), context.region}, slot);
  }
  std::array ends{edge, edge};
  ends[0].length = vertex.detail;
  ends[1].length = length - vertex.detail;
  ends[0].offset +=
      ends[1].length * edge.strides[vertex.axis] * static_cast<std::int64_t>(size_of(edge.dtype));
  ends[0].dense = ends[1].dense = false;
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
  if (program_.operands.size() >= 32) return refuse_size();  // Each has a bit in `moved_by`.
  if (!moved_by) return refuse(Cut::elements);

  const auto index = static_cast<Value>(program_.operands.size());
  KernelOperand operand = stored_operand(table.source, table, *placement, 0);
  if (!add_input(operand)) return 0;
  program_.operands[index].move_alignment = vertex.op;
  program_.operands[index].moved_by = *moved_by | 1U << index;
  program_.tables.push_back({flow_[table.source].bytes, operand.size});
  return emit({.code = Code::gather, .dtype = vertex.dtype, .a = move, .b = index});
}

/// A bit for each operand that the value depends on. It is empty if the value needs a reduction, since a
/// kernel gathers while it loads.
std::optional<std::uint32_t> Lowering::operands_under(Value value) const {
  std::uint32_t operands = 0;
  std::array<bool, Program::most_instructions> needed{};
  needed[value] = true;
  for (std::size_t number = value + 1; number-- > 0;) {
    if (!needed[number]) continue;
    const Instruction& instruction = program_.instructions[number];
    if (instruction.code >= Code::reduce) return std::nullopt;
    if (instruction.code == Code::load) operands |= 1U << instruction.a % 32;
    if (instruction.code == Code::gather) operands |= 1U << instruction.b % 32;
    for (const Value argument : instruction.arguments()) needed[argument] = true;
  }
  return operands;
}

}  // namespace cutwater::detail
