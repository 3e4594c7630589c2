#include "array/trace/nodes.hpp"

#include <algorithm>

namespace cutwater::detail {
namespace {

/// Several rounds of a loop with a long step.
constexpr std::size_t most_spare_nodes = 4096;

void link(Input& input, Node& reader) noexcept {
  input.link.link(input.source->readers, &reader);
  ++input.source->reader_count;
}

Node& unlink(Input& input) noexcept {
  input.link.unlink();
  --input.source->reader_count;
  return *input.source;
}

void leave_trace(Node& node) noexcept {
  Trace* const trace = std::exchange(node.trace, nullptr);
  if (trace == nullptr) return;
  node.in_trace.unlink();
  --trace->users;
  ++trace->epoch;
}

void join_trace(Node& node, Trace& trace, Link<Node>*& list) noexcept {
  node.trace = &trace;
  node.in_trace.link(list, &node);
  ++trace.users;
}

}  // namespace

Node& Nodes::create() {
  if (spare_.empty()) {
    spare_.reserve(most_spare_nodes);
    return *new Node;
  }
  Node& node = *spare_.back();
  spare_.pop_back();
  return node;
}

void Nodes::recycle(Node& node) noexcept {
  node.clear_inputs();
  if (spare_.size() == most_spare_nodes) {
    delete &node;
    return;
  }
  static constexpr NodeState fresh;  // A temporary would be written in pieces, and stall its copy.
  static_cast<NodeState&>(node) = fresh;
  node.op = node.axis = 0;
  node.detail = 0;
  node.function = nullptr;
  spare_.push_back(&node);
}

Node& Nodes::version(Storage& storage) {
  if (storage.version != nullptr) return *version_of(storage);
  Node& leaf = create();
  leaf.kind = NodeKind::stored;
  leaf.dtype = DType::uint8;
  leaf.bytes = storage.bytes();
  leaf.home = leaf.memory = &storage;
  storage.version = &leaf;
  return leaf;
}

void Nodes::record(Node& node, Trace& trace, bool is_assignment) noexcept {
  const Line previous = trace.lines() - 1;
  unsigned token = (static_cast<unsigned>(node.kind) << 8 | node.op) * 31 + static_cast<unsigned>(node.dtype);
  if (node.kind == NodeKind::reduce) token += static_cast<unsigned>(node.detail) << 5;
  bool reads_previous = false;
  for (Input& input : node.inputs()) {
    token *= 3;
    const Node* const source = input.source;
    if (source == nullptr) continue;
    link(input, node);
    reads_previous = source->trace == &trace && source->line == previous && source->is_pending();
    token += reads_previous ? 2 : 1;
    if (source->is_pending()) {
      node.source_elements =
          std::max(node.source_elements, std::min(source->source_elements, source->elements()));
      if (source->elements() > source->source_elements)
        node.expanded_depth = std::max(node.expanded_depth, source->expanded_depth + 1);
      node.depth = std::max(node.depth, source->depth + 1);
      node.weight = std::min<int>(node.weight + source->weight, UINT16_MAX);
      if (source->trace == &trace) node.oldest = std::min(node.oldest, source->oldest);
    } else if (node.is_elementwise() || node.kind == NodeKind::reduce) {
      const std::int64_t elements =
          input.dense ? element_count(node.shape) : distinct_elements(node.shape, input.strides);
      node.source_elements = std::max(node.source_elements, elements);
    }
  }
  const bool is_its_own_source = node.kind == NodeKind::position || node.kind == NodeKind::concat ||
                                 node.kind >= NodeKind::gather || node.kind == NodeKind::unset;
  if (is_its_own_source || is_assignment)
    node.source_elements = std::max(node.source_elements, node.elements());
  node.assigned = is_assignment;
  node.serial = ++serials_;
  if (is_assignment && reads_previous && node.inputs().back().is_direct()) {
    node.line = previous;
  } else {
    node.token = static_cast<std::uint16_t>(token ^ token >> 16);
    node.line = trace.add_line(node.token);
  }
  node.oldest = std::min(node.oldest, node.line);
  join_trace(node, trace, trace.awake);
  ++trace.epoch;
}

/// Parts the storage from its version and the bases beneath, and gives the leaf among them if there is one.
Node* Nodes::leave_home(Storage& storage) noexcept {
  Node* node = version_of(storage);
  if (node->readers != nullptr) node->released_at = node->readers->owner()->trace->lines();
  if (node->is_pending()) ++node->trace->epoch;
  storage.version = nullptr;
  for (; node != nullptr && node->home == &storage; node = node->base()) {
    node->home = nullptr;
    if (node->memory == nullptr) continue;
    node->memory = nullptr;
    return node;
  }
  return nullptr;
}

void Nodes::install(Node& node, Storage& storage, Ref<Storage> spare) noexcept {
  Node* const old = version_of(storage);
  if (old != nullptr && node.base() == old) {
    old->released_at = node.trace->lines();
  } else {
    Node* const leaf = old != nullptr ? leave_home(storage) : nullptr;
    if (spare) static_cast<PooledStorage&>(*spare).take_memory(static_cast<PooledStorage&>(storage));
    if (leaf != nullptr) orphan(*leaf, std::move(spare));
    if (old != nullptr) release(*old);
  }
  node.home = &storage;
  storage.version = &node;
}

void Nodes::uninstall(Node& update) noexcept {
  std::exchange(update.home, nullptr)->version = update.base();
  release(update);
}

void Nodes::abandon(Storage& storage) noexcept {
  Node& old = *version_of(storage);
  Node* const leaf = leave_home(storage);
  if (leaf == nullptr) return release(old);
  pin(*leaf);
  if (leaf != &old) release(old);
  if (leaf->readers != nullptr) orphan(*leaf, storage.share());
  unpin(*leaf);
}

void Nodes::replace_input(Node& node, std::size_t input, const Reading& reading, Node& source) noexcept {
  Input& replaced = node.inputs()[input];
  Node& old = unlink(replaced);
  static_cast<Reading&>(replaced) = reading;
  replaced.source = &source;
  link(replaced, node);
  release(old);
}

void Nodes::replace_with_copy(Node& node, const Reading& reading, Node& source) noexcept {
  drop_inputs(node);
  if (node.kind == NodeKind::reduce) node.shape = {node.elements()};
  node.kind = NodeKind::copy;
  node.op = node.axis = 0;
  node.detail = 0;
  Input& input = node.add_input();
  static_cast<Reading&>(input) = reading;
  input.source = &source;
  link(input, node);
}

void Nodes::store(Node& node, Ref<Storage> orphaned) noexcept {
  leave_trace(node);
  node.kind = NodeKind::stored;
  drop_inputs(node);
  if (orphaned) return orphan(node, std::move(orphaned));
  node.memory = node.home;
}

Ref<Storage> Nodes::evict(Node& leaf) noexcept {
  if (Trace* const trace = leaf.trace) {
    orphaned_bytes_ -= leaf.bytes;
    trace->orphaned_bytes -= leaf.bytes;
    trace->tolerated_bytes = std::min(trace->tolerated_bytes, trace->orphaned_bytes);
    leave_trace(leaf);
  }
  leaf.home = leaf.memory = nullptr;
  return std::move(leaf.orphaned);
}

void Nodes::orphan(Node& leaf, Ref<Storage> memory) noexcept {
  leaf.memory = memory.get();
  leaf.orphaned = std::move(memory);
  if (leaf.readers == nullptr) return;
  Trace& trace = *leaf.readers->owner()->trace;
  join_trace(leaf, trace, trace.orphans);
  trace.orphaned_bytes += leaf.bytes;
  orphaned_bytes_ += leaf.bytes;
}

void Nodes::drop_inputs(Node& node) noexcept {
  for (Input& input : node.inputs()) {
    if (input.source != nullptr) release(unlink(input));
  }
  node.clear_inputs();
}

void Nodes::end(Node& node) noexcept {
  node.next_to_end = nullptr;
  for (Node* next = &node; next != nullptr;) {
    Node& dead = *std::exchange(next, next->next_to_end);
    for (Input& input : dead.inputs()) {
      if (input.source == nullptr) continue;
      Node& source = unlink(input);
      if (source.readers == nullptr && source.pins == 0 && !source.is_held())
        source.next_to_end = std::exchange(next, &source);
    }
    if (dead.is_pending()) {
      leave_trace(dead);
    } else {
      evict(dead);
    }
    recycle(dead);
  }
}

}  // namespace cutwater::detail
