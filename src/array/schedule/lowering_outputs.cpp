// How Lowering chooses a kernel's space, and places its outputs there.

#include <algorithm>

#include "array/schedule/lowering.hpp"
#include "array/schedule/overlap.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// Row-major numbers over the axes that `counts`. As in `compose`, an axis of one element has no step, so
/// that equal placements compare equal.
template <class Counts>
Placement numbering(const Shape& space, const Counts& counts) {
  Placement placement{0, Strides::filled(space.size(), 0)};
  std::int64_t stride = 1;
  for (std::size_t axis = space.size(); axis-- > 0;) {
    if (counts(axis) && space[axis] != 1)
      placement.strides[axis] = std::exchange(stride, stride * space[axis]);
  }
  return placement;
}

ElementSet elements_of(const Program& program, const KernelOperand& operand) {
  return {static_cast<std::int64_t>(operand.address), operand.size, program.shape, operand.strides};
}

}  // namespace

Shape Lowering::space_of(Slot root) const {
  return writes_parts(root) ? shape_read(flow_[root], flow_.inputs(root)[0]) : flow_[root].shape;
}

void Lowering::start(std::uint32_t kernel) {
  kernel_ = kernel;
  program_.operands.clear();
  program_.instructions.clear();
  program_.results.clear();
  program_.scalars.clear();
  program_.tables.clear();
  program_.functions.clear();
  program_.passes = program_.reductions = 0;
  program_.is_divisible = members_.size() > 1;
  lowered_.reads.clear();
  lowered_.inlined.clear();
  lowered_.scalar_patches.clear();
  lowered_.largest_part = anchor_ = innermost_ = open_concat_ = no_slot;
  refusal_.reset();
  visits_.clear();
  regions_.assign(1, {});
  bounds_.clear();
  numbers_.clear();
  costly_inputs_ = 0;
  inside_ = AxisRole::kept;
  choose_space();
}

/// It is that of the last reduction, or else the one with the most axes, since views compose best with those.
void Lowering::choose_space() {
  program_.shape = space_of(members_[0]);
  for (const Slot member : members_) {
    if (flow_[member].kind == NodeKind::reduce && !is_crosswise(flow_[member])) anchor_ = member;
    if (const Shape space = space_of(member); space.size() > program_.shape.size()) program_.shape = space;
  }
  const auto reduced = static_cast<std::uint64_t>(anchor_ != no_slot ? flow_[anchor_].detail : 0);
  if (anchor_ != no_slot) program_.shape = flow_[anchor_].shape;
  program_.roles.clear();
  for (std::size_t axis = 0; axis < program_.shape.size(); ++axis)
    program_.roles.push_back((reduced >> axis & 1) != 0 ? AxisRole::reduced : AxisRole::kept);
  places_.clear();
  places_.push_back(numbering(program_.shape, [](std::size_t) { return true; }));
  places_.push_back(
      numbering(program_.shape, [&](std::size_t axis) { return program_.roles[axis] == AxisRole::kept; }));
  places_.push_back(
      numbering(program_.shape, [&](std::size_t axis) { return program_.roles[axis] != AxisRole::kept; }));
}

std::optional<std::size_t> Lowering::own_place(Slot member) const {
  const Vertex& vertex = flow_[member];
  if (is_crosswise(vertex)) return every_column;
  if (vertex.kind == NodeKind::reduce)
    return has_kernels_axes(vertex) ? std::optional(every_result) : std::nullopt;
  const std::int64_t elements = element_count(space_of(member));
  if (elements == element_count(anchor_ != no_slot ? flow_[anchor_].shape : program_.shape))
    return every_point;
  return anchor_ != no_slot && elements == flow_[anchor_].elements() ? std::optional(every_result)
                                                                     : std::nullopt;
}

void Lowering::add_outputs(std::span<const Slot> outputs, std::size_t place) {
  for (const Slot slot : outputs) {
    if (own_place(slot) != place) continue;
    const Vertex& vertex = flow_[slot];
    if (vertex.kind == NodeKind::update) {
      const Edge& region = flow_.inputs(slot)[0];
      add_output(slot, region.offset + flow_[buffer_of_[slot]].facts.misalignment, vertex.shape,
                 region.strides, place);
    } else if (writes_parts(slot)) {
      const Shape part = space_of(slot);
      const Strides strides = dense_strides(vertex.shape);
      const auto step =
          static_cast<std::int64_t>(part[vertex.axis] * strides[vertex.axis] * size_of(vertex.dtype));
      for (std::uint32_t number = 0; number < vertex.edge_count; ++number)
        add_output(slot, number * step, part, strides, place);
    } else {
      add_output(slot, 0, {vertex.elements()}, {1}, place);
    }
  }
}

void Lowering::add_output(Slot slot, std::int64_t offset, const Shape& shape, const Strides& strides,
                          std::size_t place) {
  const std::optional<Placement> placement = compose(program_.shape, places_[place], shape, strides);
  if (!placement) refuse(Cut::layout);
  program_.operands.push_back({.address = static_cast<std::uint64_t>(offset),
                               .strides = placement.value_or(places_[place]).strides,
                               .size = static_cast<std::uint8_t>(size_of(flow_[slot].dtype)),
                               .slot = slot});
}

void Lowering::lower_outputs() {
  std::size_t part = 0;
  for (std::size_t output = 0; output < program_.output_count; ++output) {
    const Slot slot = program_.operands[output].slot;
    const Context context{output < program_.spanning ? every_point : every_result, {}};
    const Shape space = space_of(slot);
    points_ = static_cast<double>(flow_[slot].kind == NodeKind::reduce ? flow_[slot].elements()
                                                                       : element_count(space));
    part = output != 0 && program_.operands[output - 1].slot == slot ? part + 1 : 0;
    if (flow_[slot].kind == NodeKind::update || writes_parts(slot)) {
      const std::size_t input = flow_[slot].kind == NodeKind::update ? 1 : part;
      program_.results.push_back(lower_input(flow_.inputs(slot)[input], space, context, slot));
    } else if (is_crosswise(flow_[slot])) {
      program_.results.push_back(lower_crosswise_term(slot));
    } else {
      program_.results.push_back(visit(slot, context));
    }
  }
  if (refusal_) return;
  const auto follows_reduction = [&](Value value) { return pass_of_[value] != 0; };
  program_.spreads =
      program_.spanning != 0 &&
      (program_.passes > 1 ||
       std::ranges::any_of(std::span(program_.results).first(program_.spanning), follows_reduction));
  // A kernel's reductions are all computed, or it would have no rows to give results for.
  if (anchor_ != no_slot && program_.passes == 0) refuse(Cut::shape);
  if (program_.reductions != 0) mark_reduced_operands();
  // A plain copy takes its elements as bits, so that types of one size share a kernel.
  Instruction& last = program_.instructions.back();
  const bool is_copy = program_.output_count == 1 && !program_.crosswise &&
                       program_.results[0] == program_.instructions.size() - 1 &&
                       (last.code == Code::load || last.code == Code::gather);
  if (is_copy && last.dtype != DType::complex128) last.dtype = bits_type(size_of(last.dtype));
}

bool Lowering::is_safe_in_place(const KernelOperand& output, const KernelOperand& input) const {
  if (program_.crosswise) return false;
  // One thread writes a result, while the others of its row may still be reading.
  const bool is_result = &output >= program_.operands.data() + program_.spanning;
  if (is_result && (input.reduced || program_.spreads)) return false;
  // The thread that writes the results checks its indices again, after the other outputs have been written.
  const auto is_check = [](const Instruction& instruction) { return instruction.code == Code::locate; };
  if (program_.spanning < program_.output_count && std::ranges::any_of(program_.instructions, is_check))
    return false;
  return input.moved_by == 0 && input.shifts.empty() &&
         are_identical(elements_of(program_, output), elements_of(program_, input));
}

/// Refuses a kernel in which the order of threads would decide what is read from an update's memory, or left
/// there.
void Lowering::check_updates() {
  for (const KernelOperand& output : program_.outputs()) {
    if (flow_[output.slot].kind != NodeKind::update) continue;
    for (const KernelOperand& other : program_.operands) {
      if (&other == &output || other.slot == no_slot || buffer_of_[other.slot] != buffer_of_[output.slot])
        continue;
      const bool is_input = &other >= program_.inputs().data();
      if (is_input && is_safe_in_place(output, other)) continue;
      if (other.moved_by == 0 && are_disjoint(elements_of(program_, output), elements_of(program_, other)))
        continue;
      refuse(Cut::elements, flow_.inputs(output.slot)[1].source, Reason::overlap);
    }
  }
}

/// Lists the reads, each with the outputs that it goes into, which are all that a bad index in it may taint.
void Lowering::trace_inputs_to_outputs() {
  const auto add_read = [&](Slot slot, std::uint32_t outputs) {
    const auto known = std::ranges::find(lowered_.reads, slot, &Read::slot);
    if (known != lowered_.reads.end()) {
      known->outputs |= outputs;
    } else if (slot != no_slot) {
      lowered_.reads.push_back({slot, outputs});
    }
  };
  std::array<std::uint32_t, Program::most_instructions> feeds;
  std::fill_n(feeds.begin(), program_.instructions.size(), 0);
  for (std::size_t output = 0; output < program_.output_count; ++output)
    feeds[program_.results[output]] |= 1U << output;
  for (std::size_t number = program_.instructions.size(); number-- > 0;) {
    const Instruction& instruction = program_.instructions[number];
    for (const Value argument : instruction.arguments()) feeds[argument] |= feeds[number];
    if (instruction.code == Code::load) add_read(program_.operands[instruction.a].slot, feeds[number]);
    if (instruction.code == Code::gather) add_read(program_.operands[instruction.b].slot, feeds[number]);
    if (instruction.code == Code::locate)
      add_read(std::ranges::find(lowered_.scalar_patches, instruction.b + 2U, &Patch::offset)->index,
               feeds[number]);
  }
}

}  // namespace cutwater::detail
