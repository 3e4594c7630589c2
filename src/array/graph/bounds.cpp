#include "array/graph/bounds.hpp"

#include <algorithm>
#include <bit>

#include "array/graph/graph.hpp"

namespace cutwater::detail {
namespace {

/// Enough to make launches rare, and few enough to compile in a fraction of a second.
constexpr int most_nodes = 64;

/// A graph may keep this much alive that nothing else needs, or a few of its largest inputs if that is more.
constexpr std::size_t orphaned_bytes_allowed = std::size_t{128} << 20;
constexpr std::size_t orphaned_inputs_allowed = 3;

int count_bits(__uint128_t bits) {
  return std::popcount(static_cast<std::uint64_t>(bits)) +
         std::popcount(static_cast<std::uint64_t>(bits >> 64));
}

/// An exact account of a graph. It refreshes the extents, which go stale as nodes beneath are evaluated.
class Census {
 public:
  explicit Census(Node& root) : walk_(root.graph.start_walk()) { visit(root); }

  std::size_t orphaned_bytes() const { return orphaned_bytes_; }

  /// The earliest large node that is still held. In a loop that is the state, which later steps start from,
  /// and not some temporary of the present step.
  Node* loop_state() const { return loop_state_; }

 private:
  void visit(Node& node) {
    node.visited = walk_;
    for (const Input& input : node.inputs()) {
      if (Node* producer = input.producer()) {
        if (producer->visited != walk_) visit(*producer);
      } else if (input.storage) {
        count(*input.storage);
      }
    }
    measure(node);
    const bool earlier = loop_state_ == nullptr || node.extent.nodes < loop_state_->extent.nodes;
    if (node.extent.nodes >= most_nodes / 2 && earlier && is_held(node) && !node.expands())
      loop_state_ = &node;
  }

  void count(Storage& storage) {
    if (std::ranges::find(counted_, &storage) != counted_.end()) return;
    counted_.push_back(&storage);
    if (!is_held(storage)) orphaned_bytes_ += storage.bytes();
  }

  std::uint64_t walk_;
  SmallVector<const Storage*, 2 * most_nodes> counted_;
  std::size_t orphaned_bytes_ = 0;
  Node* loop_state_ = nullptr;
};

}  // namespace

void measure(Node& node) noexcept {
  Extent extent;
  extent.members = __uint128_t{1} << node.serial % 128;
  for (const Input& input : node.inputs()) {
    if (const Node* producer = input.producer()) {
      extent.members |= producer->extent.members;
      extent.nodes = std::max(extent.nodes, producer->extent.nodes);
      extent.largest_input = std::max(extent.largest_input, producer->extent.largest_input);
      extent.source_elements = std::max(extent.source_elements, producer->extent.source_elements);
    } else if (input.storage) {
      extent.largest_input = std::max(extent.largest_input, input.storage->bytes());
      extent.source_elements = std::max(extent.source_elements, distinct_elements(node.shape, input.strides));
    }
  }
  if (node.kind == Node::Kind::position || node.kind == Node::Kind::concat ||
      node.kind == Node::Kind::gather) {
    extent.source_elements = element_count(node.shape);
  }
  // Serial numbers repeat, so the bits may count too few; but never fewer than a chain is long.
  extent.nodes = extent.nodes == 0 ? 1 : std::max(extent.nodes + 1, count_bits(extent.members));
  node.extent = extent;
}

void keep_in_bounds(Node& node) {
  const auto too_many = [&] { return node.extent.nodes > most_nodes; };
  while (node.deferred &&
         (too_many() || node.extent.largest_input > orphaned_bytes_allowed / 2 / node.extent.nodes)) {
    const Census census(node);
    const std::size_t orphaned = census.orphaned_bytes();
    if (too_many()) {
      Ref<Node>::share(census.loop_state() != nullptr ? census.loop_state() : &node)->evaluate();
    } else if (orphaned > std::max({orphaned_bytes_allowed,
                                    orphaned_inputs_allowed * node.extent.largest_input, node.bytes()})) {
      node.evaluate();
    } else {
      return;
    }
  }
}

}  // namespace cutwater::detail
