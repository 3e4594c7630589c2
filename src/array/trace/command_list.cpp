#include "array/trace/command_list.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

constexpr std::size_t most_scratch_bytes = 16 << 20;

/// A line with a third axis is a command for each step along it. A product of small matrices has one. With
/// more elements, a kernel that fuses it is twice as fast.
constexpr std::int64_t most_layers = 8;
constexpr std::int64_t most_layered_points = 2048;

bool outlasts_flush(const Node& node) {
  return node.wanted || node.home != nullptr || node.readers_inside != node.reader_count;
}

bool is_base(const Node& node) {
  bool found = false;
  node.for_each_reader([&](const Node& reader) { found = found || reader.base() == &node; });
  return found;
}

}  // namespace

/// Neighbouring axes that every array steps through as one.
struct CommandList::Run {
  /// Takes in the next slower axis, unless some array steps otherwise.
  bool join(const Run& next) {
    for (std::size_t i = 0; i < steps.size() && length != 1; ++i) {
      if (next.steps[i] != steps[i] * length) return false;
    }
    if (length == 1) steps = next.steps;
    length *= next.length;
    return true;
  }

  std::int64_t length = 1;
  std::array<std::int64_t, 4> steps{};
};

bool CommandList::write(const Snapshot& snapshot) {
  buffers.assign(1, {});
  commands.clear();
  uses.clear();
  words.clear();
  places_.clear();
  tainted.clear();
  most_elements = 0;
  for (Node* leaf : snapshot.leaves()) {
    leaf->slot = places_.size();
    places_.push_back(add_buffer(*leaf));
    if (leaf->memory->taint) tainted.push_back(leaf->memory);
  }
  const auto add = [&](Node* node) {
    node->slot = places_.size();
    if (node->kind == NodeKind::locate) return add_locate(*node);
    return node->kind == NodeKind::update ? add_update(*node) : add_line(*node);
  };
  if (std::ranges::all_of(snapshot.pending(), add) && buffers[0].bytes <= most_scratch_bytes) {
    if (!tainted.empty()) follow_taints(snapshot);
    return true;
  }
  for (Node* leaf : snapshot.leaves()) leaf->slot = no_slot;  // As sealing the snapshot expects.
  return false;
}

/// Finds each buffer's sources, so that a bad index spoils only the results that it has a part in.
void CommandList::follow_taints(const Snapshot& snapshot) {
  const std::size_t width = divide_up(tainted.size(), 64);
  sources_.assign(places_.size() * width, 0);
  const auto row = [&](const Node* node) { return std::span(sources_).subspan(node->slot * width, width); };
  std::size_t bit = 0;
  for (const Node* leaf : snapshot.leaves()) {
    if (!leaf->memory->taint) continue;
    row(leaf)[bit / 64] = std::uint64_t{1} << bit % 64;
    ++bit;
  }
  for (const Node* node : snapshot.pending()) {
    for (const Input& input : node->inputs()) {
      if (input.source != nullptr)
        std::ranges::transform(row(node), row(input.source), row(node).begin(), std::bit_or{});
    }
  }
  for (Buffer& buffer : std::span(buffers).subspan(1)) buffer.sources = row(buffer.last);
}

CommandList::Place CommandList::add_buffer(Node& first) {
  buffers.push_back({&first, &first, first.bytes});
  return {static_cast<std::uint32_t>(buffers.size() - 1)};
}

CommandList::Place CommandList::add_scratch(std::size_t bytes) {
  const std::size_t start = std::exchange(buffers[0].bytes, buffers[0].bytes + round_up(bytes, 16));
  return {0, static_cast<std::int64_t>(start)};
}

/// It is empty if the value has been written over.
std::optional<CommandList::View> CommandList::view_of(const Input& input) const {
  if (input.source == nullptr) return View{.dtype = input.dtype, .number = &input.number};
  Place place = places_[input.source->slot];
  if (place.buffer != 0 && buffers[place.buffer].last != input.source) return std::nullopt;
  place.offset += input.offset;
  return View{place, input.dtype, input.dense ? nullptr : &input.strides};
}

std::optional<CommandList::View> CommandList::copied(const View& view, DType dtype, const Shape& shape) {
  const View copy{add_scratch(element_count(shape) * size_of(dtype)), dtype};
  const bool is_added =
      add_command({Word::Kind::copy, 0, dtype, {view.dtype}}, shape, 0, std::array{copy, view});
  return is_added ? std::optional(copy) : std::nullopt;
}

CommandList::View CommandList::add_result(Node& node) {
  const Place place = outlasts_flush(node) || is_base(node) ? add_buffer(node) : add_scratch(node.bytes);
  places_.push_back(place);
  return {place, node.dtype};
}

bool CommandList::add_line(Node& node) {
  std::array<View, 4> views;
  std::size_t count = 1;
  Word word{.kind = Word::Kind::position, .op = node.op, .result = node.dtype};
  for (const Input& input : node.inputs()) {
    std::optional<View> view = view_of(input);
    if (view && node.kind == NodeKind::apply && input.dtype != input.read_as)
      view = copied(*view, input.read_as, node.shape);
    if (!view) return false;
    word.inputs[count - 1] = view->dtype;
    views[count++] = *view;
  }
  views[0] = add_result(node);
  if (node.kind == NodeKind::unset) return true;
  if (node.kind == NodeKind::apply) word.kind = Word::Kind::apply;
  if (node.kind == NodeKind::gather) word = {Word::Kind::gather, 0, node.dtype, word.inputs};
  if (node.kind == NodeKind::copy) word.kind = Word::Kind::copy;
  if (node.kind == NodeKind::reduce) {
    word.kind = Word::Kind::reduce;
    word.inputs[1] = node.inputs()[0].read_as;
  }
  return add_command(word, node.shape, node.kind == NodeKind::reduce ? node.detail : 0,
                     std::span(views).first(count));
}

bool CommandList::add_locate(Node& node) {
  const std::span<const Input> inputs = node.inputs();
  const std::optional<View> indices = view_of(inputs[0]);
  const std::optional<View> report = view_of(inputs[3]);
  if (!indices || !report) return false;
  const ElementBits axis{inputs[1].number[0], inputs[2].number[0]};
  const View offsets = add_result(node);
  return add_command({Word::Kind::locate, 0, DType::int64, {indices->dtype}}, node.shape, 0,
                     std::array{offsets, *indices, View{.number = &axis}, *report});
}

bool CommandList::add_update(Node& node) {
  const Node& base = *node.base();
  const std::optional<View> target = view_of(node.inputs()[0]);
  std::optional<View> value = view_of(node.inputs()[1]);
  if (!target || !value || base.readers_inside != base.reader_count) return false;
  const std::uint32_t number = target->place.buffer;
  if (value->place.buffer == number && element_count(node.shape) > 1)
    value = copied(*value, value->dtype, node.shape);
  if (!value) return false;
  buffers[number].last = &node;
  places_.push_back({number});
  return add_command({Word::Kind::copy, 0, target->dtype, {value->dtype}}, node.shape, 0,
                     std::array{*target, *value});
}

/// Merges a line's axes into its columns, its rows and its layers, if they are that few.
bool CommandList::merge_axes(const Shape& shape, std::uint64_t reduced, std::span<const View> views,
                             std::array<Run, 3>& runs) {
  auto& [columns, rows, layers] = runs;
  std::int64_t points = 1;
  std::int64_t results = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    const bool is_reduced = (reduced >> axis & 1) != 0;
    const std::int64_t output_step = is_reduced ? 0 : results;
    Run next{shape[axis]};
    for (std::size_t i = 0; i < views.size(); ++i) {
      const std::int64_t dense = i != 0 ? points : output_step;
      next.steps[i] = (views[i].strides != nullptr ? (*views[i].strides)[axis] : dense) *
                      static_cast<std::int64_t>(size_of(views[i].dtype));
    }
    points *= shape[axis];
    results *= is_reduced ? 1 : shape[axis];
    // A reduction's columns are its reduced axes. Otherwise they take as many of the fastest axes as they
    // can.
    const bool may_be_columns = reduced != 0 ? is_reduced : rows.length == 1;
    if (may_be_columns && columns.join(next)) continue;
    if (is_reduced) return false;
    if (layers.length == 1 && rows.join(next)) continue;
    if (!layers.join(next)) return false;
  }
  return layers.length <= (points <= most_layered_points ? most_layers : 1);
}

/// The first view is the output. `reduced` has a bit for each axis that a reduction runs over.
bool CommandList::add_command(const Word& word, const Shape& shape, std::uint64_t reduced,
                              std::span<const View> views) {
  std::array<Run, 3> runs;
  if (!merge_axes(shape, reduced, views, runs)) return false;
  const auto& [columns, rows, layers] = runs;
  for (std::int64_t layer = 0; layer < layers.length; ++layer) {
    kernels::Command& command =
        commands.emplace_back(kernels::Command{.word = word.bits(),
                                               .rows = static_cast<unsigned>(rows.length),
                                               .columns = static_cast<unsigned>(columns.length)});
    std::array<std::uint32_t, 4>& used = uses.emplace_back();
    for (std::size_t i = 0; i < views.size(); ++i) {
      kernels::CommandOperand& operand = i == 0 ? command.output : command.inputs[i - 1];
      operand = {static_cast<std::uint64_t>(views[i].place.offset + layer * layers.steps[i]),
                 static_cast<int>(rows.steps[i]), static_cast<int>(columns.steps[i])};
      used[i] = views[i].place.buffer;
      if (views[i].number == nullptr) continue;
      std::memcpy(&operand, views[i].number->data(), sizeof operand);
      command.numbers |= 1U << (i - 1);
    }
    words.push_back(word);
  }
  most_elements = std::max(most_elements, rows.length * columns.length);
  return true;
}

}  // namespace cutwater::detail
