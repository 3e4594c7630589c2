#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// The memory that captured work names, which it keeps alive. Everything here needs the device's lock, except
/// the destructor.
///
/// What is allocated in a capture belongs to the recording, which lends it out. So the block of a temporary
/// that was dropped serves a later result of the same graph, and nothing else.
class Recording {
 public:
  enum class Owner {
    own,
    foreign,  ///< Whoever began it replays it, at times that we do not know, so its storages are exposed.
  };

  Recording(StreamState& origin, Owner owner);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// The user's stream, for work that must really run during the capture.
  StreamState& origin() const noexcept { return origin_; }
  bool is_foreign() const noexcept { return owner_ == Owner::foreign; }

  void name(std::span<const StorageAccess> accesses);
  bool names(const Storage& storage) const { return named_.contains(&storage); }

  /// As `Pool::try_take`. The first may give a block that earlier work of this recording has finished with.
  Block* lend(std::size_t bytes, StreamState& recorder);
  Block* lend_new(std::size_t bytes, StreamState& recorder);

  /// Lets go of the borrowers that only this holds, so that their blocks can be lent again. A replay needs
  /// none of them, since it has their lenders.
  void forget_dropped();

  /// Memory that is zero when the next kernel starts, if each kernel leaves it so. It is always the same.
  backend::Address counters(std::size_t bytes, backend::Stream& recorder);

  /// Marks the results that were made here as having no values until a replay.
  void mark_results() noexcept;

  /// What a replay reads and writes.
  std::span<const StorageAccess> accesses() const noexcept { return accesses_; }

  std::size_t kernels = 0;
  Ref<Storage> replay_key;  ///< Once it has drawn random numbers: a word that each replay changes first.

 private:
  struct Named {
    Ref<Storage> storage;
    std::size_t position;  // In `accesses_`.
  };

  void add(Storage& storage, bool writes);
  bool is_lent(const Storage& storage) const;

  DeviceState& device_;
  StreamState& origin_;
  Owner owner_;
  std::unordered_map<const Storage*, Named> named_;
  std::vector<StorageAccess> accesses_;

  struct Scratch {
    Storage* storage;  // One of `named_`.
    Block* block;
    bool is_named = false;  // By a borrower's work.
  };
  std::unordered_map<const History*, Scratch> scratch_;
  backend::Address counters_ = 0;
};

}  // namespace cutwater::detail
