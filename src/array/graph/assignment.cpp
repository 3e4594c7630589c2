#include <algorithm>

#include "array/graph/bounds.hpp"
#include "array/graph/graph.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

/// Finds who still needs the old contents of a storage that is about to be written from `source`.
class ReaderSearch {
 public:
  ReaderSearch(const Node* source, std::uint64_t walk) : source_(source), walk_(walk) {}

  /// A node other than the source that depends on `storage`, and is held or has just been dropped.
  Node* other_reader(const Storage& storage) {
    for (const auto* link = storage.readers; link != nullptr; link = link->next()) {
      Node& node = reader_at(*link);
      if (std::exchange(node.visited, walk_) == walk_ || &node == source_) continue;
      if (node.readers == nullptr || is_held(node)) return &node;
      if (Node* found = other_reader(node)) return found;
    }
    return nullptr;
  }

  bool reached_source() const { return source_ != nullptr && source_->visited == walk_; }

 private:
  const Node* source_;
  std::uint64_t walk_;
};

/// Whether an input shares addresses with the output, other than element for element.
bool has_hazard(const Program& program) {
  const auto range = [&](const KernelOperand& operand) {
    const Reach reach = reach_of(program.shape, operand.strides);
    return std::pair(operand.address + reach.lowest * operand.size,
                     operand.address + (reach.highest + 1) * operand.size);
  };
  const KernelOperand& output = program.output();
  const auto written = range(output);
  for (const Table& table : program.tables) {
    if (table.address < written.second && written.first < table.address + table.bytes) return true;
  }
  return std::ranges::any_of(program.operands().subspan(1), [&](const KernelOperand& input) {
    const auto read = range(input);
    if (input.size == 0 || read.second <= written.first || read.first >= written.second) return false;
    bool same = input.address == output.address && input.size == output.size;
    for (std::size_t axis = 0; axis < program.shape.size(); ++axis) {
      same = same && (input.strides[axis] == output.strides[axis] || program.shape[axis] == 1);
    }
    return !same;
  });
}

/// Makes `node` a copy of a view, in place of whatever it was.
void redefine_as_copy(Node& node, const Shape& shape, const Input& view) {
  node.drop_inputs();
  node.kind = Node::Kind::copy;
  node.shape = shape;
  node.dtype = view.dtype;
  node.inlined = false;
  node.deferred = true;
  Input& input = node.add_input();
  input.storage = view.storage;
  input.offset = view.offset;
  input.strides = view.strides;
  input.dtype = input.read_as = view.dtype;
  input.dense = view.dense;
  node.link_inputs();
  measure(node);
}

}  // namespace

void Graph::assign(const Array& target, Input& source, StreamState& stream) {
  if (stream.recording() != nullptr) evaluate_if_outside(source, stream);
  const auto attempt = [&] { return try_assign(target, source, stream); };
  while (const Setback setback = with_room(device_, attempt)) overcome(setback, stream);
}

Graph::Setback Graph::try_assign(const Array& target, Input& source, StreamState& stream) {
  Storage& storage = ArrayInternals::storage(target);
  if (storage.deferred) return {.evaluate = static_cast<Node*>(&storage)};
  Node* producer = source.producer();
  ReaderSearch search(producer, start_walk());
  if (Node* reader = search.other_reader(storage)) return {.evaluate = reader};

  // A source that reads the target would lose its inputs. If all of it is written, the target then holds its
  // value, so `a += b` needs one kernel and no temporary.
  const bool consumes_target = search.reached_source();
  const bool written_whole = consumes_target && source.dense && source.dtype == target.dtype() &&
                             producer->bytes() == target.size() * size_of(target.dtype());
  if (consumes_target && !written_whole) return {.evaluate = producer};

  if (Node* first = lowering_.lower(target, source, start_walk())) return {.evaluate = first};
  const std::int64_t offset = ArrayInternals::offset(target);
  lowering_.program().operand_slots[0].address = storage.address + offset;
  if (has_hazard(lowering_.program())) {
    if (producer != nullptr) return {.evaluate = producer};
    const Ref<Node> copy = create(target.size() * size_of(source.dtype));
    copy->stream = &stream;
    redefine_as_copy(*copy, target.shape(), source);
    source.storage = Ref<Storage>::share(copy.get());
    source.offset = 0;
    source.strides = dense_strides(target.shape());
    source.dense = true;
    return {.evaluate = copy.get()};
  }
  if (const Setback setback = try_launch(storage, offset, stream)) return setback;
  if (written_whole) {
    Input written;
    written.view(target, target.shape());
    redefine_as_copy(*producer, target.shape(), written);
    // If it is held, each replay must renew it.
    if (stream.recording() != nullptr) producer->in_stream.link(stream.deferred, producer);
  }
  return {};
}

}  // namespace cutwater::detail
