#pragma once

#include <mutex>
#include <span>

#include "runtime/device_state.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

struct StorageAccess {
  Storage* storage = nullptr;
  bool writes = false;
};

/// One piece of work on a stream: every read and write of device memory passes through here.
///
/// Making one evaluates the deferred values that it uses and the deferred readers of what it writes, then
/// orders the stream after conflicting work. While it exists, it holds the device's lock, the storages'
/// addresses are valid, and the caller enqueues. Its end records the uses.
class Operation {
 public:
  /// Says that the caller holds the lock, and has seen to deferred values and readers itself.
  struct Settled {};

  /// `accesses` must outlive this. Throws ValueError for another device's storage, ClosedError for a closed
  /// one.
  Operation(StreamState& stream, std::span<const StorageAccess> accesses)
      : lock_(stream.device().lock), stream_(stream), accesses_(accesses) {
    while (!settle()) {
    }
    order();
  }

  Operation(StreamState& stream, std::span<const StorageAccess> accesses, Settled /*unused*/)
      : lock_(stream.device().lock), stream_(stream), accesses_(accesses) {
    order();
  }

  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  ~Operation() {
    const Use use = stream_.count_operation();
    for (const auto& [storage, writes] : accesses_) storage->history->record(use, writes);
  }

  backend::Stream* operator->() const noexcept { return &stream_.backend(); }

  /// Enqueues a kernel, and counts it.
  void launch(const backend::Launch& launch) const {
    stream_.backend().launch(launch);
    ++stream_.device().launches;
  }

 private:
  /// Takes one step. Evaluating may let go of the lock, so only a pass that finds nothing to do counts.
  bool settle() const {
    for (const auto& [storage, writes] : accesses_) {
      if (&storage->device() != &stream_.device()) refuse_other_device(*storage);
      if (storage->deferred) {
        storage->evaluate();
        return false;
      }
      if (writes && storage->readers != nullptr) {
        storage->readers->owner()->stop_reading();
        return false;
      }
    }
    return true;
  }

  void order() const {
    for (const auto& [storage, writes] : accesses_) {
      if (storage->closed) refuse_closed();
      storage->history->order(stream_, writes);
    }
    if (stream_.may_be_full()) about_to_block();
  }

  [[noreturn]] void refuse_other_device(const Storage& storage) const;
  [[noreturn]] static void refuse_closed();

  std::lock_guard<DeviceLock> lock_;
  StreamState& stream_;
  std::span<const StorageAccess> accesses_;
};

}  // namespace cutwater::detail
