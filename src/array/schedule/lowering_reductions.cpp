// How Lowering fits reductions into one iteration space.

#include <algorithm>

#include "array/schedule/lowering.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// Each keeps a state in every thread, and in shared memory.
constexpr int most_reductions = 6;

/// An inner reduction's elements are all in registers at once.
constexpr std::int64_t most_inner_elements = 64;

bool is_reduced(const Vertex& reduction, std::size_t axis) {
  return (static_cast<std::uint64_t>(reduction.detail) >> axis & 1) != 0;
}

/// The lengths of a reduction's runs of kept and of reduced axes, the latter negated.
Shape runs_of(const Vertex& reduction) {
  Shape runs;
  for (std::size_t axis = 0; axis < reduction.shape.size(); ++axis) {
    if (reduction.shape[axis] == 1) continue;
    const bool reduced = is_reduced(reduction, axis);
    if (runs.empty() || (runs.back() < 0) != reduced) runs.push_back(reduced ? -1 : 1);
    runs.back() *= reduction.shape[axis];
  }
  return runs;
}

}  // namespace

bool Lowering::has_kernels_axes(const Vertex& reduction) const {
  return &reduction == &flow_[anchor_] || runs_of(reduction) == runs_of(flow_[anchor_]);
}

/// Whether it is a sum of reals down the columns of the matrix whose rows the kernel reduces.
bool Lowering::is_crosswise(const Vertex& vertex) const {
  if (anchor_ == no_slot || vertex.kind != NodeKind::reduce ||
      static_cast<Reducer>(vertex.op) != Reducer::sum ||
      (vertex.dtype != DType::float32 && vertex.dtype != DType::float64) || has_kernels_axes(vertex))
    return false;
  const Shape own = runs_of(vertex);
  const Shape matrix = runs_of(flow_[anchor_]);
  return matrix.size() == 2 && matrix[0] > 0 &&
         (own == Shape{-matrix[0], -matrix[1]} || own == Shape{-matrix[1], -matrix[0]});
}

/// What a point adds to its column's sum.
Value Lowering::lower_crosswise_term(Slot slot) {
  const Vertex& sum = flow_[slot];
  Placement element = places_[every_point];
  if (runs_of(sum)[0] > 0) {  // It sees the matrix transposed.
    for (std::size_t axis = 0; axis < element.strides.size(); ++axis) {
      element.strides[axis] = places_[every_result].strides[axis] +
                              places_[every_column].strides[axis] * flow_[anchor_].elements();
    }
  }
  points_ = static_cast<double>(element_count(sum.shape));
  const Value term = lower_input(flow_.inputs(slot)[0], sum.shape, {intern(element), {}}, slot);
  return refusal_ || program_.instructions[term].dtype == sum.dtype ? term : refuse(Cut::shape);
}

Value Lowering::lower_reduction(Slot slot) { return reduce(slot, places_[every_point], AxisRole::reduced); }

/// A short reduction that another one reads runs over axes of its own, which are added to the space.
Value Lowering::lower_inner_reduction(Slot slot, const Context& context) {
  const Vertex& vertex = flow_[slot];
  const std::int64_t points = element_count(flow_[anchor_].shape);
  const bool is_repeated =
      usage_[slot].visits > 1 || distinct_elements(program_.shape, places_[context.place].strides) != points;
  if (context.is_in_part() || inside_ != AxisRole::reduced || is_repeated ||
      element_count(vertex.shape) > most_inner_elements * vertex.elements())
    return refuse(Cut::shape);

  const Strides steps = dense_strides(vertex.shape);
  Shape kept;
  Shape inner;
  Strides kept_steps;
  Strides inner_steps;
  for (std::size_t axis = 0; axis < vertex.shape.size(); ++axis) {
    (is_reduced(vertex, axis) ? inner : kept).push_back(vertex.shape[axis]);
    (is_reduced(vertex, axis) ? inner_steps : kept_steps).push_back(steps[axis]);
  }
  const std::size_t first = flow_[anchor_].shape.size();
  if (program_.shape.size() == first) {
    for (const std::int64_t length : inner) {
      program_.shape.push_back(length);
      program_.roles.push_back(AxisRole::inner);
    }
    const auto extend = [&](auto& each) {
      each.strides.resize(program_.shape.size(), 0);
      if (!each.shifts.empty()) each.shifts.resize(program_.shape.size(), 0);
    };
    std::ranges::for_each(places_, extend);
    std::ranges::for_each(program_.operands, extend);
  }
  std::optional<Placement> element = compose(program_.shape, places_[context.place], kept, kept_steps);
  if (!element || !std::ranges::equal(std::span(program_.shape).subspan(first), inner))
    return refuse(Cut::shape);
  for (std::size_t axis = 0; axis < inner.size(); ++axis)
    element->strides[first + axis] = inner[axis] != 1 ? inner_steps[axis] : 0;
  return reduce(slot, *element, AxisRole::inner);
}

/// `element` places the reduction's input, which the axes of `role` run through.
Value Lowering::reduce(Slot slot, const Placement& element, AxisRole role) {
  const Vertex& vertex = flow_[slot];
  if (++program_.reductions > most_reductions) return refuse(Cut::limit);
  const std::size_t place = intern(element);
  const auto lower_position = [&] {
    Placement position{0, Strides::filled(program_.shape.size(), 0)};
    std::int64_t stride = 1;
    for (std::size_t axis = program_.shape.size(); axis-- > 0;) {
      if (program_.roles[axis] == role && program_.shape[axis] != 1)
        position.strides[axis] = std::exchange(stride, stride * program_.shape[axis]);
    }
    return load_position(position);
  };
  const Value index = takes_position(static_cast<Reducer>(vertex.op)) ? lower_position() : 0;
  const AxisRole outside = std::exchange(inside_, role);
  const double points = std::exchange(points_, static_cast<double>(element_count(vertex.shape)));
  const Value value = lower_input(flow_.inputs(slot)[0], vertex.shape, {place, {}}, slot);
  points_ = points;
  inside_ = outside;
  if (role == AxisRole::inner)
    return emit({Code::reduce_inner, vertex.dtype, vertex.op, value, index}, pass_of_[value]);
  const auto pass = static_cast<std::uint8_t>(pass_of_[value] + 1);
  program_.passes = std::max<int>(program_.passes, pass);
  return emit({Code::reduce, vertex.dtype, vertex.op, value, index, pass}, pass);
}

void Lowering::mark_reduced_operands() {
  std::array<bool, Program::most_instructions> reduced{};
  for (std::size_t number = program_.instructions.size(); number-- > 0;) {
    const Instruction& instruction = program_.instructions[number];
    if (!reduced[number] && instruction.code < Code::reduce) continue;
    for (const Value value : instruction.arguments()) reduced[value] = true;
    if (instruction.code == Code::load) program_.operands[instruction.a].reduced = true;
    if (instruction.code == Code::gather) program_.operands[instruction.b].reduced = true;
  }
}

}  // namespace cutwater::detail
