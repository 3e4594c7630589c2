#include "array/graph/lowering.hpp"

#include <algorithm>

#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {

using Code = Instruction::Code;

namespace {

/// A stencil over a cheap expression recomputes it. Over another stencil, that would grow without bound.
constexpr int most_repeated_instructions = 16;

/// Reading the whole of an allocation's last word is harmless, but compute-sanitizer reports it. Where speed
/// does not depend on whole words, elements are read one by one.
constexpr std::size_t most_exact_bytes = 4 << 20;

/// Whether a node that one kernel has already computed should be stored for the next.
bool is_worth_storing(const Node& node) {
  return node.kind == Node::Kind::reduce ? !node.expands() : is_held(node) && !node.expands();
}

}  // namespace

Node* Lowering::lower(Node& root, std::uint64_t walk) {
  if (root.kind == Node::Kind::reduce) {
    start(Shape(std::span<const std::int64_t>(root.shape).first(root.axis)), root.dtype, walk);
  } else {
    start(root.shape, root.dtype, walk);
  }
  root_ = &root;
  program_.operand_slots[0].strides = places_[0].strides;
  return finish(lower_node(root, {}));
}

Node* Lowering::lower(const Array& target, const Input& source, std::uint64_t walk) {
  start(target.shape(), target.dtype(), walk);
  program_.operand_slots[0].strides = target.strides();
  return finish(lower_input(source, target.shape(), {}, nullptr));
}

void Lowering::start(const Shape& shape, DType dtype, std::uint64_t walk) {
  program_.shape = shape;
  program_.roles.clear();
  program_.roles.resize(shape.size(), AxisRole::kept);
  program_.operand_count = 1;
  program_.operand_slots[0].size = size_of(dtype);
  program_.instructions.clear();
  program_.scalars.clear();
  program_.tables.clear();
  program_.functions.clear();
  program_.passes = program_.reductions = 0;
  program_.spreads = false;
  storages_.clear();
  visits_.clear();
  places_.clear();
  places_.push_back({0, dense_strides(shape)});
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1)
      places_[0].strides[axis] = 0;  // As `compose` has it, so that equal placements compare equal.
  }
  walk_ = walk;
  root_ = nullptr;
  obstacle_ = earliest_reduction_ = largest_part_ = innermost_ = repeating_ = nullptr;
  repeated_instructions_ = 0;
  inside_ = AxisRole::kept;
}

Node* Lowering::finish(Value result) {
  if (obstacle_ != nullptr) return obstacle_;
  std::vector<Instruction>& code = program_.instructions;
  if (result != code.size() - 1)
    code.push_back({.code = Code::cast, .dtype = code[result].dtype, .a = result});
  if (program_.reductions != 0) mark_reduced_operands();
  Instruction& last = code.back();
  if ((last.code == Code::load || last.code == Code::gather) && last.dtype != DType::complex128)
    last.dtype = bits_type(size_of(last.dtype));
  return nullptr;
}

void Lowering::mark_inlined() noexcept {
  for (const Visit& visit : visits_) {
    visit.node->inlined = true;
    // A capture's end stores all that is still held, since each replay must renew it.
    if (visit.node->stream->recording() == nullptr) visit.node->in_stream.unlink();
  }
}

Lowering::Value Lowering::lower_input(const Input& input, const Shape& shape, const Context& context,
                                      Node* reader) {
  if (obstacle_ != nullptr) return 0;
  if (!input.storage) {
    const Value first = scalar(input.number[0]);
    if (input.dtype == DType::complex128) scalar(input.number[1]);
    return emit({.code = Code::scalar, .dtype = input.dtype, .a = first});
  }
  const Part& part = context.part;
  const auto size = static_cast<std::int64_t>(size_of(input.dtype));
  Node* producer = input.producer();
  if (producer != nullptr) {
    if (producer->dtype != input.dtype) [[unlikely]] {
      return lower_complex_part(input, shape, context);
    }
    // Within a part, positions lie outside the node, so there they pass only to a node of the same elements.
    const bool same_positions =
        input.dense && input.offset == 0 &&
        (part.whole == nullptr || producer->bytes() == element_count(shape) * size_of(input.dtype));
    if (same_positions) return cast(visit(*producer, context), input.read_as);
    if (part.whole != nullptr) return give_up(producer);
  }

  std::optional<Placement> composed;
  if (!input.dense || part.whole != nullptr) {
    composed = place_view(context, shape, input.strides);
    if (!composed) return give_up(reader);
  }
  const Placement& placement = composed ? *composed : places_[context.place];
  if (producer != nullptr) {
    const std::size_t place = intern({placement.offset + input.offset / size, placement.strides});
    return cast(visit(*producer, {place, {}}), input.read_as);
  }
  return cast(load(stored_operand(input, placement, part), input.dtype), input.read_as);
}

KernelOperand Lowering::stored_operand(const Input& input, const Placement& placement, const Part& part) {
  const auto size = static_cast<std::int64_t>(size_of(input.dtype));
  if (std::ranges::find(storages_, input.storage.get()) == storages_.end())
    storages_.push_back(input.storage.get());
  const std::uint64_t address = input.storage->address + input.offset + placement.offset * size;
  const bool exact = input.storage->is_ragged && input.storage->bytes() <= most_exact_bytes;
  return {address, placement.strides, static_cast<std::uint8_t>(size), part.guard, part.bounds, false, exact};
}

std::optional<Placement> Lowering::place_view(const Context& context, const Shape& shape,
                                              const Strides& strides) const {
  const Part& part = context.part;
  if (part.whole == nullptr) return compose(program_.shape, places_[context.place], shape, strides);
  Shape part_shape = part.whole->shape;
  part_shape[part.whole->axis] = part.length;
  const std::optional<Strides> steps = reshaped_strides(shape, strides, part_shape);
  if (!steps) return std::nullopt;
  std::optional<Placement> placement =
      compose(program_.shape, places_[context.place], part.whole->shape, *steps);
  if (placement) placement->offset -= part.start * (*steps)[part.whole->axis];
  return placement;
}

/// Only a view of real or imaginary parts sees a deferred node as another type.
Lowering::Value Lowering::lower_complex_part(const Input& input, const Shape& shape, const Context& context) {
  Node& producer = *input.producer();
  std::optional<Placement> placement;
  if (context.part.whole == nullptr) placement = place_view(context, shape, input.strides);
  if (!placement || std::ranges::any_of(placement->strides, [](std::int64_t step) { return step % 2 != 0; }))
    return give_up(&producer);
  const std::int64_t start =
      placement->offset + input.offset / static_cast<std::int64_t>(size_of(input.dtype));
  placement->offset = start / 2;
  for (std::int64_t& stride : placement->strides) stride /= 2;
  const Value number = visit(producer, {intern(*placement), {}});
  const auto op = static_cast<std::uint8_t>(start % 2 == 0 ? Op::real : Op::imag);
  return cast(emit({Code::apply, input.dtype, op, number}, pass_of_[number]), input.read_as);
}

Lowering::Value Lowering::visit(Node& node, const Context& context) {
  const bool seen = std::exchange(node.visited, walk_) == walk_;
  if (seen) {
    const auto found = std::find_if(visits_.rbegin(), visits_.rend(), [&](const Visit& visit) {
      return visit.node == &node && visit.context == context;
    });
    if (found != visits_.rend()) return found->value;
  }
  if (node.inlined && is_worth_storing(node)) return give_up(&node);
  const bool starts_repeat = seen && repeating_ == nullptr;
  if (starts_repeat) repeating_ = &node;
  Node* const outer = std::exchange(innermost_, &node);
  const Value value = lower_node(node, context);
  innermost_ = outer;
  if (starts_repeat) repeating_ = nullptr;
  visits_.push_back({&node, context, value});
  if (largest_part_ == nullptr || node.extent.nodes >= largest_part_->extent.nodes) largest_part_ = &node;
  return value;
}

Lowering::Value Lowering::lower_node(Node& node, const Context& context) {
  if (node.kind == Node::Kind::copy) return lower_input(node.inputs()[0], node.shape, context, &node);
  if (node.kind == Node::Kind::apply) {
    std::array<Value, 3> values{};
    int pass = 0;
    auto* value = values.data();
    for (const Input& input : node.inputs()) {
      *value = lower_input(input, node.shape, context, &node);
      pass = std::max<int>(pass, pass_of_[*value++]);
    }
    return emit({Code::apply, node.dtype, node.op, values[0], values[1], values[2]}, pass);
  }
  if (context.part.whole != nullptr) return give_up(&node);
  if (node.kind == Node::Kind::call) return lower_call(node, context);
  if (node.kind == Node::Kind::concat) return lower_concat(node, context);
  if (node.kind == Node::Kind::locate) return lower_locate(node, context);
  if (node.kind == Node::Kind::gather) return lower_gather(node, context);
  if (node.kind == Node::Kind::reduce) return lower_reduction(node, context);
  return emit({.code = Code::cast, .dtype = node.dtype, .a = load_position(places_[context.place])});
}

Lowering::Value Lowering::lower_call(Node& node, const Context& context) {
  std::optional<Value> arguments;
  for (const Input& input : node.inputs()) {
    const Value next = lower_input(input, node.shape, context, &node);
    arguments = !arguments ? next
                           : emit({.code = Code::list, .a = *arguments, .b = next},
                                  std::max(pass_of_[*arguments], pass_of_[next]));
  }
  auto& functions = program_.functions;
  const auto number =
      static_cast<std::uint8_t>(std::ranges::find(functions, node.function) - functions.begin());
  if (number == functions.size()) functions.push_back(node.function);
  return emit({Code::call, node.dtype, number, *arguments}, pass_of_[*arguments]);
}

/// Every part is computed everywhere, from loads that are guarded by the position along the axis.
Lowering::Value Lowering::lower_concat(Node& node, const Context& context) {
  Strides along = Strides::filled(node.shape.size(), 0);
  along[node.axis] = 1;
  const std::optional<Placement> placement =
      compose(program_.shape, places_[context.place], node.shape, along);
  if (!placement) return give_up(&node);
  const Value position = load_position(*placement);
  if (obstacle_ != nullptr) return 0;
  Part part{&node, 0, 0, program_.instructions[position].a, scalar(0)};
  std::int64_t end = 0;
  for (const Input& input : node.inputs()) scalar(end += input.length);

  Value result = 0;
  Shape shape = node.shape;
  for (const Input& input : node.inputs()) {
    shape[node.axis] = part.length = input.length;
    const Value value = lower_input(input, shape, {context.place, part}, &node);
    if (part.start == 0) {
      result = value;
    } else {
      const Value earlier =
          emit({.code = Code::before, .dtype = DType::bool_, .a = position, .b = part.bounds});
      result = emit({Code::apply, node.dtype, static_cast<std::uint8_t>(Op::where), earlier, result, value});
    }
    part.start += input.length;
    ++part.bounds;
  }
  return result;
}

std::size_t Lowering::intern(const Placement& placement) {
  const std::size_t index = std::ranges::find(places_, placement) - places_.begin();
  if (index == places_.size()) places_.push_back(placement);
  return index;
}

Lowering::Value Lowering::load(const KernelOperand& operand, DType dtype) {
  for (std::size_t i = 1; i < program_.operand_count; ++i) {
    const KernelOperand& known = program_.operand_slots[i];
    if (known.address == operand.address && known.size == operand.size && known.guard == operand.guard &&
        known.bounds == operand.bounds && known.exact == operand.exact && known.strides == operand.strides &&
        known.moved_by == 0 && program_.instructions[value_of_[i]].dtype == dtype) {
      return value_of_[i];
    }
  }
  if (program_.operand_count == Program::most_operands) return give_up(part_to_store());
  const auto index = static_cast<std::uint8_t>(program_.operand_count++);
  program_.operand_slots[index] = operand;
  return value_of_[index] = emit({.code = Code::load, .dtype = dtype, .a = index});
}

Lowering::Value Lowering::load_position(const Placement& placement) {
  return load({static_cast<std::uint64_t>(placement.offset), placement.strides}, DType::int64);
}

Lowering::Value Lowering::scalar(std::uint64_t bits) {
  if (program_.scalars.size() == Program::most_instructions) return give_up(part_to_store());
  program_.scalars.push_back(bits);
  return program_.scalars.size() - 1;
}

Lowering::Value Lowering::cast(Value value, DType dtype) {
  if (obstacle_ != nullptr || program_.instructions[value].dtype == dtype) return value;
  return emit({.code = Code::cast, .dtype = dtype, .a = value}, pass_of_[value]);
}

Lowering::Value Lowering::emit(Instruction instruction, int pass) {
  if (obstacle_ != nullptr) return 0;
  if (repeating_ != nullptr && ++repeated_instructions_ > most_repeated_instructions)
    return give_up(repeating_);
  const std::size_t number = program_.instructions.size();
  if (number == Program::most_instructions) return give_up(part_to_store());
  program_.instructions.push_back(instruction);
  pass_of_[number] = pass;
  return number;
}

/// `node` is never null or the root: the limits are above what any one node needs, and the root's own
/// placement always composes.
Lowering::Value Lowering::give_up(Node* node) {
  if (obstacle_ != nullptr) return 0;
  if (node == nullptr || node == root_)
    throw Error("An expression could not be split into kernels. Call eval() on a part of it.");
  obstacle_ = node;
  return 0;
}

}  // namespace cutwater::detail
