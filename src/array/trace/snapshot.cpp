#include "array/trace/snapshot.hpp"

#include <algorithm>
#include <bit>

namespace cutwater::detail {
namespace {

/// These bound what a flush spends on guests, however many lines read its values.
constexpr std::size_t most_guests = 8;
constexpr std::size_t most_guest_nodes = 256;
constexpr int most_steps_to_guests = 256;

/// Reading the whole of an allocation's last word is harmless, but compute-sanitizer reports it. Where speed
/// does not depend on whole words, elements are read one by one.
constexpr std::size_t most_exact_bytes = 4 << 20;

/// It is no node's first word, whose lowest byte is a NodeKind.
constexpr std::uint64_t new_round = 0xff;

std::uint32_t words_of(const Input& number) { return number.dtype == DType::complex128 ? 2 : 1; }

template <class T>
std::uint64_t at_bit(T value, int bit) {
  return static_cast<std::uint64_t>(value) << bit;
}

}  // namespace

void Snapshot::start(Nodes& nodes, Trace& trace) {
  nodes_ = &nodes;
  trace_ = &trace;
  walk_ = nodes.start_walk();
  is_mixed_ = false;
  pending_.clear();
  leaves_.clear();
}

void Snapshot::enter(Node& node) {
  node.visited = walk_;
  node.readers_inside = 0;
  node.slot = no_slot;
  node.wanted = node.welcome = false;
  (node.is_pending() ? pending_ : leaves_).push_back(&node);
}

void Snapshot::add(Node& node) {
  if (contains(node)) return;
  std::size_t next = pending_.size();
  for (enter(node); next < pending_.size(); ++next) {
    is_mixed_ = is_mixed_ || pending_[next]->trace != trace_;
    pending_[next]->for_each_source([this](Node& source) {
      if (!contains(source)) enter(source);
      ++source.readers_inside;
    });
  }
}

void Snapshot::want(Node& node) {
  add(node);
  node.wanted = true;
}

void Snapshot::add_overwritten_readers() {
  const std::uint64_t climb = nodes_->start_walk();
  // By index, since the list grows.
  for (std::size_t next = 0; next < pending_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const Node* const base = pending_[next]->base();
    if (base != nullptr && base->readers_inside != base->reader_count)
      add_readers_before(*pending_[next], climb);
  }
}

/// Wants the first values above the update's base that are still needed after it.
void Snapshot::add_readers_before(const Node& update, std::uint64_t climb) {
  // A copy of other people's memory might be aligned otherwise.
  const bool may_move = update.home == nullptr || !update.home->is_visible;
  const auto visit_readers = [&](const Node& node) {
    node.for_each_reader([&](Node& reader) {
      if (contains(reader) || reader.trace != trace_ || reader.serial > update.serial) return;
      if (std::exchange(reader.climbed, climb) != climb) stack_.push_back(&reader);
    });
  };
  stack_.clear();
  for (visit_readers(*update.base()); !stack_.empty();) {
    Node& node = *stack_.back();
    stack_.pop_back();
    bool outlasts = node.is_held();
    node.for_each_reader([&](const Node& reader) { outlasts = outlasts || reader.serial > update.serial; });
    if (outlasts && !(node.expands() && may_move)) {
      want(node);
    } else {
      visit_readers(node);
    }
  }
}

void Snapshot::welcome_siblings() {
  int steps = most_steps_to_guests;
  std::uint64_t climb = 0;
  const auto visit_readers = [&](const Node& node) {
    for (const Link<Node>* link = node.readers; link != nullptr && steps > 0; link = link->next()) {
      Node& reader = *link->owner();
      if (reader.trace != trace_) continue;
      --steps;
      if (!contains(reader) && !reader.recomputed && std::exchange(reader.climbed, climb) != climb)
        stack_.push_back(&reader);
    }
  };
  stack_.clear();
  for (const std::vector<Node*>* nodes : {&pending_, &leaves_}) {
    for (const Node* node : *nodes) {
      if (node->readers_inside == node->reader_count) continue;
      if (climb == 0) climb = nodes_->start_walk();
      visit_readers(*node);
    }
  }
  if (stack_.empty()) return;
  SmallVector<Node*, most_guests> guests;
  for (std::size_t next = 0; next < stack_.size() && guests.size() < most_guests; ++next) {
    Node& node = *stack_[next];
    if (node.readers == nullptr && node.is_held() && !node.expands() && !node.home->is_standby)
      guests.push_back(&node);
    if (node.kind != NodeKind::task) visit_readers(node);
  }
  const std::size_t most_nodes = pending_.size() + most_guest_nodes;
  for (Node* guest : guests) {
    if (!is_good_guest(*guest, most_nodes - pending_.size())) continue;
    add(*guest);
    guest->welcome = true;
  }
}

/// A guest brings few lines, and none that could raise an error for a result that may yet be dropped.
bool Snapshot::is_good_guest(Node& node, std::size_t most_nodes) {
  const std::uint64_t climb = nodes_->start_walk();
  stack_.assign(1, &node);
  for (std::size_t next = 0; next < stack_.size(); ++next) {
    const Node& each = *stack_[next];
    const bool is_plain =
        each.kind != NodeKind::task && each.kind != NodeKind::locate && each.trace == trace_;
    const Node* const base = each.base();
    if (!is_plain || stack_.size() > most_nodes || (base != nullptr && base->reader_count > most_guests))
      return false;
    each.for_each_source([&](Node& source) {
      if (source.is_pending() && !contains(source) && std::exchange(source.climbed, climb) != climb)
        stack_.push_back(&source);
    });
  }
  return true;
}

void Snapshot::sort() {
  // They were found from the last line back.
  std::ranges::reverse(pending_);
  std::ranges::sort(pending_, [](const Node* a, const Node* b) { return a->serial < b->serial; });
  const auto latest = std::ranges::max_element(leaves_, {}, &Node::serial);
  has_history_ = latest != leaves_.end() && (*latest)->serial != 0;
  lineage = has_history_ ? (*latest)->lineage : Lineage();
}

Facts Snapshot::facts_of(const Node& node) const noexcept {
  const bool recorded = trace_->stream.recording() != nullptr;
  Facts facts{.wanted = node.wanted,
              .welcome = node.welcome,
              .held = node.is_held(),
              .read_outside = node.readers_inside != node.reader_count};
  const Storage* const memory = node.memory;
  if (memory == nullptr) {
    facts.recomputed = node.recomputed;
    facts.assigned = node.assigned;
    facts.expands = node.expands();
    facts.reusable = node.home == nullptr && !recorded && !node.has_base();
    return facts;
  }
  // Whatever else is true of a leaf that an array shows, it must stay as it is.
  facts.read_outside = facts.read_outside && !facts.held;
  facts.orphan = node.home == nullptr;
  facts.reusable = facts.orphan && !recorded && !memory->is_anchored && !memory->shared;
  facts.exact = memory->is_ragged && memory->bytes() <= most_exact_bytes;
  facts.misalignment = memory->address % 16;
  return facts;
}

void Snapshot::add_slot(Node& node) {
  node.slot = slots_.size();
  slots_.push_back(&node);
  const std::uint64_t head = at_bit(node.kind, 0) | at_bit(std::bit_cast<std::uint16_t>(facts_of(node)), 8);
  if (!node.is_pending()) {
    key_.push_back(head);
    key_.push_back(node.bytes);
    return;
  }
  key_.push_back(head | at_bit(node.op, 24) | at_bit(node.axis, 32) | at_bit(node.dtype, 40) |
                 at_bit(node.shape.size(), 48) | at_bit(node.inputs().size(), 56));
  for (const std::int64_t length : node.shape) key_.push_back(length);
  if (node.kind != NodeKind::apply && node.kind != NodeKind::copy) {
    key_.push_back(node.bytes);
    key_.push_back(node.kind == NodeKind::call ? std::bit_cast<std::uintptr_t>(node.function) : node.detail);
  }
  for (const Input& input : node.inputs()) add_input(input);
}

void Snapshot::add_input(const Input& input) {
  const std::uint64_t types = at_bit(input.dtype, 32) | at_bit(input.read_as, 40);
  if (input.source == nullptr) {
    key_.push_back(types | no_slot);
    for (std::uint32_t word = 0; word < words_of(input); ++word) numbers_.push_back(input.number[word]);
    return;
  }
  const bool is_plain = input.is_direct() && input.length == 0;
  key_.push_back(types | input.source->slot | at_bit(is_plain, 48) | at_bit(input.dense, 49));
  if (is_plain) return;
  key_.push_back(input.offset);
  key_.push_back(input.length);
  if (input.dense) return;
  for (const std::int64_t stride : input.strides) key_.push_back(stride);
}

void Snapshot::seal(std::span<const Line> cuts) {
  slots_.clear();
  round_starts_.clear();
  key_.clear();
  numbers_.clear();
  for (Node* node : pending_) {
    if (!cuts.empty() && node->trace == trace_ && node->line >= cuts.front()) {
      while (!cuts.empty() && node->line >= cuts.front()) cuts = cuts.subspan(1);
      if (!slots_.empty()) {
        round_starts_.push_back(slots_.size());
        key_.push_back(new_round);
      }
    }
    node->for_each_source([this](Node& source) {
      if (source.slot == no_slot) add_slot(source);
    });
    add_slot(*node);
  }
  addresses.resize(slots_.size());
}

Dataflow Snapshot::dataflow() const {
  Dataflow flow;
  flow.vertices.reserve(slots_.size());
  flow.edges.reserve(2 * pending_.size());
  std::uint32_t round = 0;
  std::uint32_t words = 0;
  for (const Node* node : slots_) {
    if (round < round_starts_.size() && round_starts_[round] == flow.size()) ++round;
    const Formula leaf{.dtype = DType::uint8, .bytes = node->bytes};
    flow.vertices.push_back({node->is_pending() ? *node : leaf, facts_of(*node), round,
                             static_cast<std::uint32_t>(flow.edges.size()),
                             static_cast<std::uint32_t>(node->inputs().size())});
    for (const Input& input : node->inputs()) {
      if (input.source == nullptr) {
        flow.edges.push_back({{.dtype = input.dtype, .read_as = input.read_as},
                              no_slot,
                              std::exchange(words, words + words_of(input))});
        continue;
      }
      Edge& edge = flow.edges.emplace_back(Edge{static_cast<const Reading&>(input), input.source->slot});
      if (edge.dense) set_dense_strides(edge.strides, shape_read(*node, edge));
    }
  }
  return flow;
}

}  // namespace cutwater::detail
