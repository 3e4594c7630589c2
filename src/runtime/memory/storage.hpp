#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "backend/backend.hpp"
#include "core/link.hpp"
#include "cutwater/memory.hpp"
#include "runtime/history.hpp"

namespace cutwater::detail {

struct Block;
struct Taint;

/// Deferred work that will read some storage. `array/` implements it.
class DeferredReader {
 public:
  /// Takes a step towards having no inputs, by evaluating what needs them. Call it under the device's lock,
  /// which it may let go of, until the storage has no readers.
  virtual void stop_reading() = 0;

 protected:
  ~DeferredReader() = default;
};

/// The memory that handles and views share. The device's lock guards the fields that are not constant.
class Storage : public Counted {
 public:
  DeviceState& device() const noexcept { return device_; }
  std::size_t bytes() const noexcept { return bytes_; }

  /// Gives a deferred storage its memory and enqueues its contents. Call it under the device's lock, which
  /// it may let go of.
  virtual void evaluate() {}

  backend::Address address = 0;  ///< Zero while deferred, and where there are no bytes.
  History* history = nullptr;    ///< Null while deferred.
  Link<DeferredReader>* readers = nullptr;
  std::shared_ptr<Taint> taint;  ///< Set if an index out of range may have gone into it. See IndexChecks.
  int exposures = 0;             ///< Outsiders who may write it at any time. Work on it is not deferred.
  bool deferred = false;
  bool closed = false;         ///< The memory has gone.
  bool awaits_replay = false;  ///< A capture made it, and nothing that writes it has run.
  bool shared = false;         ///< Another library has it too, from an exchange. It is then exposed for life.
  bool read_only = false;      ///< It is shared, and its owner lent it for reading only.
  bool is_ragged = false;      ///< Its allocation may start or end inside a 16-byte word.
  MemoryKind kind = MemoryKind::device;

 protected:
  Storage(DeviceState& device, std::size_t bytes) noexcept : device_(device), bytes_(bytes) {}

 private:
  DeviceState& device_;
  std::size_t bytes_;
};

struct StorageAccess {
  Storage* storage = nullptr;
  bool writes = false;
};

/// Storage whose memory comes from the device's pool.
class PooledStorage : public Storage {
 public:
  /// Unset memory, for first use on `stream`. It takes the device's lock, and may let go of it.
  static Ref<Storage> create(std::size_t bytes, StreamState& stream);

  /// Takes over a block that was taken from the pool for `bytes`.
  static Ref<Storage> adopt(DeviceState& device, Block& block, std::size_t bytes);

  /// Takes memory that the next work on `stream` writes, unless that needs a wait, in which case call
  /// `Pool::make_room` and try again. It needs the device's lock, and keeps it.
  bool try_allocate(StreamState& stream);

 protected:
  using Storage::Storage;

  /// Gives the memory back. It needs the device's lock.
  void deallocate() noexcept;

 private:
  bool hold(Block* block) noexcept;
  void dispose() noexcept override;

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
  void dispose() noexcept override;

  History history_;
  std::function<void()> release_;
};

}  // namespace cutwater::detail
