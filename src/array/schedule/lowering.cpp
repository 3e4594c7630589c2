// How Lowering walks down from the roots.

#include "array/schedule/lowering.hpp"

#include <algorithm>

#include "array/schedule/overlap.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// A stencil over a cheap expression computes it again at each place. Over another stencil, the text would
/// grow without bound.
constexpr int most_repeated_operations = 32;

/// Less than this is not worth an output, even of a kernel that runs anyway.
constexpr double least_work_to_store = 8;

}  // namespace

Lowering::Lowering(const Dataflow& flow, const Costs& costs, const Stores& stores,
                   const std::vector<std::uint32_t>& kernel_of)
    : flow_(flow),
      costs_(costs),
      stores_(stores),
      kernel_of_(kernel_of),
      buffer_of_(flow.size()),
      usage_(flow.size()) {
  for (Slot slot = 0; slot < flow.size(); ++slot)
    buffer_of_[slot] = flow[slot].has_base() ? buffer_of_[flow.base_of(slot)] : slot;
}

std::optional<Refusal> Lowering::lower(std::uint32_t kernel, std::span<const Slot> members,
                                       std::span<const Slot> outputs) {
  members_ = members;
  start(kernel);
  add_outputs(outputs, every_point);
  const std::size_t before_sums = program_.operands.size();
  add_outputs(outputs, every_column);
  program_.spanning = program_.operands.size();
  program_.crosswise = program_.spanning != before_sums;
  if (program_.crosswise && program_.spanning != 1) refuse(Cut::shape);
  add_outputs(outputs, every_result);
  program_.output_count = program_.operands.size();
  if (!std::ranges::all_of(outputs, [&](Slot slot) { return own_place(slot).has_value(); }))
    refuse(Cut::shape);
  if (program_.output_count > Program::most_outputs) refuse(Cut::limit);
  if (!refusal_) lower_outputs();
  if (!refusal_) check_updates();
  if (!refusal_) trace_inputs_to_outputs();
  for (const Visit& visit : visits_) {
    const Usage usage = std::exchange(usage_[visit.slot], {});
    if (usage.visits != 0)
      lowered_.inlined.push_back(
          {visit.slot, usage.elements / static_cast<double>(flow_[visit.slot].elements())});
  }
  return refusal_;
}

Value Lowering::lower_input(const Edge& edge, const Shape& shape, const Context& context, Slot reader) {
  if (refusal_) return 0;
  if (edge.is_number()) return load_number(edge);
  const Slot source = source_seen(edge, shape);
  if (refusal_) return 0;
  if (!is_loaded(source)) {
    if (flow_[source].dtype != edge.dtype) return lower_complex_part(edge, shape, context);
    if (edge.is_direct()) return cast(visit(source, context), edge.read_as);
  }
  const std::optional<Placement> placement =
      edge.dense ? places_[context.place] : place_view(context, shape, edge.strides);
  return placement ? lower_placed(edge, source, *placement, context.region) : refuse(Cut::layout, reader);
}

/// `placement` counts from the edge's first element.
Value Lowering::lower_placed(const Edge& edge, Slot source, Placement placement, std::size_t region) {
  if (is_loaded(source))
    return cast(load(stored_operand(source, edge, placement, region), edge.dtype), edge.read_as);
  placement.offset += edge.offset / static_cast<std::int64_t>(size_of(edge.dtype));
  return cast(visit(source, {intern(placement), region}), edge.read_as);
}

/// The edge's source, past the updates in this kernel, none of which may write what it reads.
Slot Lowering::source_seen(const Edge& edge, const Shape& shape) {
  Slot source = edge.source;
  for (; is_member(source) && flow_[source].kind == NodeKind::update; source = flow_.base_of(source)) {
    if (!are_disjoint(elements_of(shape, edge), elements_of(flow_[source].shape, flow_.inputs(source)[0])))
      refuse(Cut::elements);
  }
  return source;
}

std::optional<Placement> Lowering::place_view(const Context& context, const Shape& shape,
                                              const Strides& strides) const {
  return compose(program_.shape, regions_[context.region], places_[context.place], shape, strides);
}

Value Lowering::lower_complex_part(const Edge& edge, const Shape& shape, const Context& context) {
  std::optional<Placement> placement;
  if (!context.is_in_part() && edge.dtype == real_type(flow_[edge.source].dtype))
    placement = place_view(context, shape, edge.strides);
  if (!placement || std::ranges::any_of(placement->strides, [](std::int64_t step) { return step % 2 != 0; }))
    return refuse(Cut::layout, edge.source, Reason::reinterpreted);
  const std::int64_t start = placement->offset + edge.offset / static_cast<std::int64_t>(size_of(edge.dtype));
  placement->offset = start / 2;
  for (std::int64_t& stride : placement->strides) stride /= 2;
  const Value number = visit(edge.source, {intern(*placement), {}});
  const auto op = static_cast<std::uint8_t>(start % 2 == 0 ? Op::real : Op::imag);
  return cast(emit({Code::apply, edge.dtype, op, number}, pass_of_[number]), edge.read_as);
}

Value Lowering::visit(Slot slot, const Context& context) {
  if (refusal_) return 0;
  Usage& usage = usage_[slot];
  for (std::uint32_t known = usage.latest; known != 0; known = visits_[known - 1].earlier) {
    if (visits_[known - 1].context == context) return visits_[known - 1].value;
  }
  ++usage.visits;
  double points = points_;
  for (const Range& range : regions_[context.region])
    points *= static_cast<double>(range.end - range.first) / static_cast<double>(program_.shape[range.axis]);
  usage.elements += points;
  Value value = 0;
  if (is_member(slot)) {
    value = lower_member(slot, context);
  } else if (members_.size() == 1 && is_too_costly(slot)) {  // Each of several has passed this test alone.
    value = refuse(Cut::limit, slot, Reason::repeated);
  } else {
    const Slot outer = std::exchange(innermost_, slot);
    const Stretch before = stretch_;
    if (outer == no_slot || context != before.context || flow_[slot].shape != flow_[outer].shape)
      stretch_ = {slot, context};
    value = lower_formula(slot, context);
    innermost_ = outer;
    stretch_ = before;
    Slot& largest = lowered_.largest_part;
    if (!refusal_ &&
        (largest == no_slot || stores_[slot].estimate.instructions >= stores_[largest].estimate.instructions))
      largest = slot;
  }
  visits_.push_back({slot, context, value, usage.latest});
  usage.latest = visits_.size();
  return value;
}

bool Lowering::is_too_costly(Slot slot) const {
  const Usage& usage = usage_[slot];
  const Estimate& estimate = stores_[slot].estimate;
  const double repeats = usage.elements / static_cast<double>(flow_[slot].elements()) - 1;
  const bool is_long = (usage.visits - 1) * estimate.operations > most_repeated_operations;
  // Pieces of an expanding value that do not overlap are no reason to store it all.
  if (repeats <= 0) return is_long && !flow_[slot].facts.expands;
  // What follows from reductions is computed by their kernel, so storing it takes no launch.
  const bool follows_reduction = estimate.reads_reduction && estimate.largest_source <= flow_[slot].bytes;
  if (follows_reduction && repeats >= 1 && estimate.work >= least_work_to_store) return true;
  return (is_long && !flow_[slot].facts.expands) ||
         costs_.prefers_storing(flow_[slot], repeats, estimate.work, 0);
}

Value Lowering::lower_member(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  if (vertex.kind == NodeKind::reduce && !has_kernels_axes(vertex))
    return lower_inner_reduction(slot, context);
  if (context.is_in_part() || own_place(slot) != context.place || writes_parts(slot))
    return refuse(Cut::elements);
  if (vertex.kind == NodeKind::reduce)
    return inside_ == AxisRole::inner ? refuse(Cut::shape) : lower_reduction(slot);
  const Value value = lower_formula(slot, context);
  // Only what follows from a reduction is computed once for a whole row.
  const bool is_spread = points_ > static_cast<double>(vertex.elements());
  return is_spread && pass_of_[value] == 0 ? refuse(Cut::elements) : value;
}

Value Lowering::lower_formula(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  if (vertex.kind == NodeKind::copy) return lower_input(flow_.inputs(slot)[0], vertex.shape, context, slot);
  if (vertex.kind == NodeKind::apply) {
    std::array<Value, 3> values{};
    int pass = 0;
    auto* value = values.data();
    for (const Edge& edge : flow_.inputs(slot)) {
      *value = lower_input(edge, vertex.shape, context, slot);
      pass = std::max<int>(pass, pass_of_[*value++]);
    }
    return emit({Code::apply, vertex.dtype, vertex.op, values[0], values[1], values[2]}, pass);
  }
  // Outside its part a value is nonsense, which must not reach a user's function, or pass for an index.
  const bool minds_nonsense =
      vertex.kind == NodeKind::call || vertex.kind == NodeKind::locate || vertex.kind == NodeKind::gather;
  if (context.is_in_part() && minds_nonsense) return refuse(Cut::layout, slot);
  switch (vertex.kind) {
    case NodeKind::call: return lower_call(slot, context);
    case NodeKind::fold: {
      const Value list = lower_list(slot, context);
      return emit({Code::fold, vertex.dtype, vertex.op, list}, pass_of_[list]);
    }
    case NodeKind::concat: return lower_parts(slot, flow_.inputs(slot), context);
    case NodeKind::roll: return lower_roll(slot, context);
    case NodeKind::locate: return lower_locate(slot, context);
    case NodeKind::gather: return lower_gather(slot, context);
    default:
      return emit({.code = Code::cast, .dtype = vertex.dtype, .a = load_position(places_[context.place])});
  }
}

Value Lowering::lower_list(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  std::optional<Value> arguments;
  for (const Edge& edge : flow_.inputs(slot)) {
    const Value next = lower_input(edge, vertex.shape, context, slot);
    arguments = !arguments ? next
                           : emit({.code = Code::list, .dtype = edge.read_as, .a = *arguments, .b = next},
                                  std::max(pass_of_[*arguments], pass_of_[next]));
  }
  return *arguments;
}

Value Lowering::lower_call(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const Value arguments = lower_list(slot, context);
  auto& functions = program_.functions;
  const auto number =
      static_cast<std::uint8_t>(std::ranges::find(functions, vertex.function) - functions.begin());
  if (number == functions.size()) functions.push_back(vertex.function);
  return emit({Code::call, vertex.dtype, number, arguments}, pass_of_[arguments]);
}

}  // namespace cutwater::detail
