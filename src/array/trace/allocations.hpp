#pragma once

#include "runtime/memory/storage.hpp"
#include "runtime/stream/stream_state.hpp"

namespace cutwater::detail {

/// The memory that one attempt at a step has taken. What is not kept goes back to the pool when this ends. It
/// needs the device's lock.
class Allocations {
 public:
  explicit Allocations(StreamState& stream) noexcept : stream_(stream) {}
  Allocations(const Allocations&) = delete;
  Allocations& operator=(const Allocations&) = delete;
  ~Allocations() { give_back(); }

  /// Memory for `home`, or for a new storage if that is null, if the pool has it ready.
  Storage* add(Storage* home, std::size_t bytes);

  /// Whether the pool had it all.
  bool are_ready() const noexcept { return !is_short_; }

  /// Has the pool get it. It lets go of the lock, so start the attempt again.
  void make_room();

  /// Keeps a storage's memory from being given back, and gives the storage unless it is a home. It is
  /// quickest in the order in which they were added.
  Ref<Storage> keep(Storage* storage) noexcept;

 private:
  struct Allocation {
    Storage* storage;  // Null once it is kept.
    bool is_owned;     // Otherwise it is a node's home.
  };

  void give_back() noexcept;

  StreamState& stream_;
  bool is_short_ = false;
  std::size_t last_kept_ = 0;
  SmallVector<Allocation, 40> all_;
};

}  // namespace cutwater::detail
