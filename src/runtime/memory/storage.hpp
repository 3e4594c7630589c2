#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "backend/backend.hpp"
#include "cutwater/memory.hpp"
#include "runtime/deferral.hpp"
#include "runtime/history.hpp"

namespace cutwater::detail {

struct Block;
struct Taint;

/// The memory that handles and views share. The device's lock guards the fields that are not constant.
class Storage : public Counted {
 public:
  DeviceState& device() const noexcept { return device_; }
  std::size_t bytes() const noexcept { return bytes_; }

  /// A new handle, even if another thread has just dropped the last. It needs the device's lock.
  Ref<Storage> share() noexcept;

  backend::Address address = 0;  ///< Zero while it has no memory, and where there are no bytes.
  History* history = nullptr;    ///< Null while it has no memory.
  Version* version = nullptr;    ///< If not null, the device's Deferral must settle it before each use.
  std::shared_ptr<Taint> taint;  ///< Set if an index out of range may have gone into it. See IndexChecks.
  int exposures = 0;             ///< Outsiders who may write it at any time. Work on it is not deferred.
  bool is_anchored =
      false;                ///< A kernel or a graph may have kept its address, which must then stay the same.
  bool is_visible = false;  ///< Other code may read it at any time, so writes to it are not deferred.
  bool is_element = false;  ///< It is a copy of one element, and a write to it would not reach the array.
  bool is_standby = false;  ///< It is a deferred copy that will probably be dropped unread.
  bool closed = false;      ///< The memory has gone.
  bool awaits_replay = false;  ///< A capture made it, and nothing that writes it has run.
  bool shared = false;         ///< Another library has it too, from an exchange. It is then exposed for life.
  bool read_only = false;      ///< It is shared, and its owner lent it for reading only.
  bool is_ragged = false;      ///< Its allocation may start or end inside a 16-byte word.
  MemoryKind kind = MemoryKind::device;

 protected:
  Storage(DeviceState& device, std::size_t bytes) noexcept : device_(device), bytes_(bytes) {}

  /// Ends a storage that nothing needs. It has the device's lock.
  virtual void destroy() noexcept = 0;

 private:
  void dispose() noexcept final;

  DeviceState& device_;
  std::size_t bytes_;
  int revivals_ = 0;  // Disposals that are on their way, though `share` has given it a handle again.
};

/// Throws ValueError, saying how to write to an element.
[[noreturn]] void refuse_element_write();

struct StorageAccess {
  Storage* storage = nullptr;
  bool writes = false;
};

/// Which of an Operation's writes an access bears on, so that a bad index taints no others.
struct Dependence {
  std::uint32_t outputs = ~0U;  ///< A read goes into each write that has a bit in common with it.
  bool is_result = false;       ///< The write makes the array, and does not assign to it.

  /// A write may instead have a bit for each access that goes into it, in the accesses' order. That serves an
  /// Operation with any number of writes.
  std::span<const std::uint64_t> sources = {};
};

/// Storage whose memory comes from the device's pool.
class PooledStorage final : public Storage {
 public:
  /// Unset memory, for first use on `stream`. It takes the device's lock, and may let go of it.
  static Ref<Storage> create(std::size_t bytes, StreamState& stream);

  /// One that has no memory yet. It needs the device's lock.
  static Ref<Storage> create_empty(DeviceState& device, std::size_t bytes);

  /// Takes over a block that was taken from the pool for `bytes`.
  static Ref<Storage> adopt(DeviceState& device, Block& block, std::size_t bytes);

  /// Takes memory that the next work on `stream` writes, unless that needs a wait, in which case call
  /// `Pool::make_room` and try again. It needs the device's lock, and keeps it.
  bool try_allocate(StreamState& stream);

  /// Gives the memory back. It needs the device's lock, as does the next.
  void deallocate() noexcept;

  /// Takes the memory of `other`, which has the same size, with its contents.
  void take_memory(PooledStorage& other) noexcept;

 private:
  using Storage::Storage;
  bool hold(Block* block) noexcept;
  void destroy() noexcept override;

  Block* block_ = nullptr;
};

/// Storage whose memory someone else owns.
class ForeignStorage final : public Storage {
 public:
  /// `release` runs, and is destroyed, outside the device's lock once this has gone and its uses have ended.
  /// `earlier` holds the work that the first use must wait for.
  static Ref<Storage> create(DeviceState& device, backend::Region region, const History& earlier,
                             std::function<void()> release);

  std::byte* host = nullptr;  ///< Where the host sees it, unless its kind is `device`.

 private:
  using Storage::Storage;
  void destroy() noexcept override;

  History history_;
  std::function<void()> release_;
};

}  // namespace cutwater::detail
