#pragma once

#include <cstdint>
#include <vector>

#include "array/trace/trace.hpp"

namespace cutwater::detail {

/// Makes, changes and ends one device's nodes. A node lives while an array shows it, a node reads it or it is
/// pinned. Nothing here lets go of the device's lock, and nothing recurses along a chain of nodes.
class Nodes {
 public:
  /// One with no formula and no inputs. Give it to `record` or to `recycle`.
  Node& create();
  void recycle(Node& node) noexcept;

  /// The storage's version, which is a new leaf if it has none.
  Node& version(Storage& storage);

  /// Adds a node whose inputs have their sources to a trace. An assignment of what the line before made is
  /// part of that line, so that a loop in place is cut as the same loop out of place is.
  void record(Node& node, Trace& trace, bool is_assignment) noexcept;

  /// Makes the node the storage's version. Unless it is an update of that, the storage gives up its memory.
  void install(Node& node, Storage& storage, Ref<Storage> spare = {}) noexcept;

  /// Takes back the `install` of an update that nothing has read.
  void uninstall(Node& update) noexcept;

  /// See Deferral.
  void abandon(Storage& storage) noexcept;

  void replace_input(Node& node, std::size_t input, const Reading& reading, Node& source) noexcept;
  void replace_with_copy(Node& node, const Reading& reading, Node& source) noexcept;

  /// Makes a pinned node a leaf in its home's memory, or else in `orphaned`.
  void store(Node& node, Ref<Storage> orphaned) noexcept;

  /// Takes a leaf's memory away, and gives it if the leaf was an orphan.
  Ref<Storage> evict(Node& leaf) noexcept;

  /// Gives a leaf that has no memory some that no array shows.
  void orphan(Node& leaf, Ref<Storage> memory) noexcept;

  static void pin(Node& node) noexcept { ++node.pins; }
  void unpin(Node& node) noexcept {
    --node.pins;
    release(node);
  }

  /// A number for `visited` or `climbed` that no walk has used.
  std::uint64_t start_walk() noexcept { return ++walks_; }

  /// Of all the device's orphans.
  std::size_t orphaned_bytes() const noexcept { return orphaned_bytes_; }

 private:
  /// Ends the node if nothing needs it, and then likewise what it read.
  void release(Node& node) noexcept {
    if (node.readers == nullptr && node.pins == 0 && !node.is_held()) end(node);
  }
  void end(Node& node) noexcept;
  void drop_inputs(Node& node) noexcept;
  Node* leave_home(Storage& storage) noexcept;

  std::vector<Node*> spare_;
  std::uint64_t serials_ = 0;
  std::uint64_t walks_ = 0;
  std::size_t orphaned_bytes_ = 0;
};

/// Some nodes that stay alive while the lock is let go.
class Pinned {
 public:
  explicit Pinned(Nodes& nodes) noexcept : nodes_(nodes) {}
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    for (Node* node : all_) nodes_.unpin(*node);
  }

  void add(Node& node) {
    all_.push_back(&node);
    Nodes::pin(node);
  }

  std::span<Node* const> all() const noexcept { return all_; }

 private:
  Nodes& nodes_;
  SmallVector<Node*, 8> all_;
};

}  // namespace cutwater::detail
