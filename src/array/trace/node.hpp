#pragma once

// A node is one value that a program has made: what a line computes, or what a storage held before a write.
//
// A storage's `version` is the node that its arrays show. A write never changes a node: it gives the storage
// a new version, and the lines that read the old one keep it alive. A node is pending until a kernel has
// stored it; then it forgets its inputs, and is a leaf. The device's lock guards everything here.

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>

#include "array/schedule/dataflow.hpp"
#include "array/trace/lineage.hpp"
#include "core/link.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

class Node;
class Trace;
struct Task;

/// A line's number in its trace.
using Line = std::int64_t;
inline constexpr Line no_line = std::numeric_limits<Line>::max();

/// A view that a node reads, or a number. If it is dense, its strides are left unset.
struct Input : Reading {
  Node* source = nullptr;  ///< Null for a number.
  ElementBits number;
  Link<Node> link;  ///< Among the source's readers.
};

/// What is known of a node beside its formula. It is trivial to reset, since nodes are reused.
struct NodeState {
  Link<Node>* readers = nullptr;  ///< Newest first.
  std::uint32_t reader_count = 0;
  std::uint32_t pins = 0;  ///< Each keeps it alive.

  /// The storage that it is to lie in. It is that storage's version, or a base beneath that.
  Storage* home = nullptr;
  Storage* memory = nullptr;  ///< Where a leaf lies: its home, or else `Node::orphaned`.
  Trace* trace = nullptr;     ///< Of its line while it is pending. For an orphan, the one that keeps it.

  std::uint64_t serial = 0;  ///< Orders all the device's lines. It is 0 for a value that no line made.
  Line line = 0;
  Line oldest = no_line;             ///< The earliest line that it waits for, or some line before that.
  Line released_at = no_line;        ///< The first line after its last array had gone.
  std::int64_t source_elements = 0;  ///< The most in any view that it starts from.
  int depth = 0;                     ///< Of the pending lines beneath it.
  int expanded_depth = 0;            ///< Of those that have more elements than their sources.
  std::uint16_t weight = 1;  ///< How many those are, each counted for every path to it, up to a limit.
  std::uint16_t token = 0;   ///< A hash of what kind of line it is.
  bool recomputed = false;   ///< See Facts, as for the next.
  bool assigned = false;

  // For a walk of the nodes, during which the lock stays held.
  std::uint64_t visited = 0;
  std::uint64_t climbed = 0;
  Node* next_to_end = nullptr;
  std::uint32_t readers_inside = 0;
  Slot slot = no_slot;
  bool wanted = false;
  bool welcome = false;
};

class Node final : public Version, public Formula, public NodeState {
 public:
  Node();
  ~Node();

  bool is_pending() const noexcept { return kind != NodeKind::stored; }

  /// Whether an array shows it.
  bool is_held() const noexcept { return home != nullptr && home->version == this; }

  /// The value that it is made from in place, or null.
  Node* base() const noexcept { return has_base() ? first_inputs_[0].source : nullptr; }

  /// Whether storing it would multiply memory, as with a broadcast difference of two small arrays.
  bool expands() const noexcept {
    // A loop's state may start as an outer product, and has to be stored some time.
    constexpr int most_depth = 64;
    constexpr std::size_t negligible_bytes = 1 << 20;
    return bytes > negligible_bytes && expanded_depth <= most_depth && elements() > source_elements;
  }

  std::span<Input> inputs() noexcept {
    return {more_inputs_ ? more_inputs_.get() : first_inputs_.data(), input_count_};
  }
  std::span<const Input> inputs() const noexcept { return const_cast<Node*>(this)->inputs(); }

  /// Call before adding more than three inputs. A node with a base has no more.
  void reserve_inputs(std::size_t count);
  Input& add_input() noexcept { return inputs().data()[input_count_++]; }

  /// The inputs must have been unlinked.
  void clear_inputs() noexcept;

  /// Calls `visit` with each node that it reads, and each that reads it.
  template <class Visit>
  void for_each_source(const Visit& visit) const {
    for (const Input& input : inputs()) {
      if (input.source != nullptr) visit(*input.source);
    }
  }
  template <class Visit>
  void for_each_reader(const Visit& visit) const {
    for (const Link<Node>* link = readers; link != nullptr; link = link->next()) visit(*link->owner());
  }

  Ref<Storage> orphaned;  ///< The memory of a leaf that has no home.
  Link<Node> in_trace;    ///< Among its trace's awake nodes, or its orphans.
  Lineage lineage;
  std::unique_ptr<Task> task;

 private:
  std::size_t input_count_ = 0;
  std::array<Input, 3> first_inputs_;
  std::unique_ptr<Input[]> more_inputs_;
};

/// The storage's version, if it has one.
inline Node* version_of(const Storage& storage) noexcept { return static_cast<Node*>(storage.version); }

inline bool is_pending(const Storage& storage) noexcept {
  return storage.version != nullptr && version_of(storage)->is_pending();
}

inline bool has_pending_readers(const Storage& storage) noexcept {
  return storage.version != nullptr && version_of(storage)->readers != nullptr;
}

}  // namespace cutwater::detail
