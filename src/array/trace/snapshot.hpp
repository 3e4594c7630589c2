#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "array/trace/nodes.hpp"

namespace cutwater::detail {

/// The pending nodes that one flush computes, and the leaves beneath them. It parts their structure, which is
/// all that a schedule depends on, from their numbers and their memory.
///
/// It is reused, so that a repeat allocates nothing. Call `start`, add nodes, then `sort` and `seal`, all
/// without letting go of the device's lock. It stands for as long as the nodes do not change.
class Snapshot {
 public:
  void start(Nodes& nodes, Trace& trace);

  /// Adds a pending node that must be stored, and all that it needs.
  void want(Node& node);

  /// Adds the lines that read what an update will write over, so that it need not move to a copy.
  void add_overwritten_readers();

  /// Adds a few held results that read the same values, in case they can be had from the same kernels.
  void welcome_siblings();

  /// Puts `pending` in program order, and takes the lineage of the input that was computed last, as a loop's
  /// state is.
  void sort();

  /// Numbers the slots, and writes the key. A new round starts at each of `cuts`, which ascend.
  void seal(std::span<const Line> cuts);

  std::span<Node* const> pending() const noexcept { return pending_; }
  std::span<Node* const> leaves() const noexcept { return leaves_; }

  /// Whether some of its pending nodes belong to other traces.
  bool is_mixed() const noexcept { return is_mixed_; }

  /// Whether any of its inputs was computed by a flush.
  bool has_history() const noexcept { return has_history_; }

  /// Equal keys have equal dataflows.
  std::span<const std::uint64_t> key() const noexcept { return key_; }
  Dataflow dataflow() const;

  Node& operator[](Slot slot) const noexcept { return *slots_[slot]; }
  std::size_t size() const noexcept { return slots_.size(); }
  std::span<const std::uint64_t> numbers() const noexcept { return numbers_; }

  Lineage lineage;                          ///< For what it stores.
  std::vector<backend::Address> addresses;  ///< Room for one a slot.

 private:
  bool contains(const Node& node) const noexcept { return node.visited == walk_; }
  void enter(Node& node);
  void add(Node& node);
  void add_readers_before(const Node& update, std::uint64_t climb);
  bool is_good_guest(Node& node, std::size_t most_nodes);
  Facts facts_of(const Node& node) const noexcept;
  void add_slot(Node& node);
  void add_input(const Input& input);

  Nodes* nodes_ = nullptr;
  Trace* trace_ = nullptr;
  std::uint64_t walk_ = 0;
  bool is_mixed_ = false;
  bool has_history_ = false;
  std::vector<Node*> pending_;
  std::vector<Node*> leaves_;
  std::vector<Node*> stack_;
  std::vector<Node*> slots_;
  std::vector<Slot> round_starts_;
  std::vector<std::uint64_t> key_;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace cutwater::detail
