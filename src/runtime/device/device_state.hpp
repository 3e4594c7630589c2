#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "core/spare_objects.hpp"
#include "cutwater/device.hpp"
#include "runtime/deferral.hpp"
#include "runtime/device/device_lock.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/stream/stream_state.hpp"
#include "runtime/transfer/staging.hpp"

namespace cutwater::detail {

class IndexChecks;
class Timeline;

/// All that the runtime keeps for one device. It lives until the process ends.
class DeviceState {
 public:
  DeviceState(std::unique_ptr<backend::Device> device, DeviceKind kind, int index);

  backend::Device& backend() const noexcept { return *device_; }
  const backend::Properties& properties() const noexcept { return properties_; }
  DeviceKind kind() const noexcept { return kind_; }
  int index() const noexcept { return index_; }
  const std::string& name() const noexcept { return name_; }

  /// Takes the lock for a user's call, or throws ValueError in a callback.
  [[nodiscard]] std::lock_guard<DeviceLock> enter() {
    refuse_in_callback();
    return std::lock_guard(lock);
  }

  /// These take the lock themselves.
  StreamState& default_stream() {
    StreamState* stream = default_stream_.load(std::memory_order_acquire);
    return stream != nullptr ? *stream : start_default_stream();
  }
  Ref<StreamState> create_stream(int priority = 0);
  Ref<StreamState> adopt_stream(void* handle);
  void synchronize();

  /// Runs `release`, outside the lock, once the uses in `history` have ended. It does not wait: waits and
  /// later calls notice. These need the lock.
  void retire(const History& history, std::function<void()> release) noexcept;
  void release_retired() noexcept;

  /// A recorder that is recording into `recording`, until its `stop_recording`. It needs the lock.
  StreamState& start_recorder(std::shared_ptr<Recording> recording);

  /// A token that any thread may drop. `object` then goes, outside the lock, at the next wait or in a later
  /// call of this. It needs the lock.
  std::shared_ptr<void> keep_while_held(std::shared_ptr<void> object);

  /// Whether any recorder is recording. It needs the lock.
  bool is_capturing() const noexcept;

  /// A stream that only waits, and so stands in histories for other libraries' streams. It is not among those
  /// in use, so it costs the others no marks. It needs the lock.
  StreamState& stand_in();

  /// Waits for the borrowers that could not be followed by an event, if more than `allowed` have let go since
  /// the last time. It needs the lock, and lets go of it meanwhile.
  void wait_for_unmarked_borrowers(std::uint64_t allowed = 0);

  /// Those that may have work. It needs the lock.
  std::vector<StreamState*> active_streams();

  /// All but those that only record. It needs the lock.
  std::vector<StreamState*> running_streams();

  DeviceLock lock;
  Backlog backlog{*this};                     ///< Needs the lock.
  Pool pool{*this};                           ///< Needs the lock.
  Staging staging{*this};                     ///< Takes the lock itself.
  std::unique_ptr<Deferral> deferral;         ///< Once an array operation has run. Needs the lock.
  SpareObjects spare_storages;                ///< Needs the lock.
  std::uint64_t launches = 0;                 ///< Needs the lock.
  std::vector<Recording*> recordings;         ///< All that exist. Needs the lock.
  Timeline* timeline = nullptr;               ///< While there is a profile. Needs the lock.
  std::shared_ptr<IndexChecks> index_checks;  ///< Once a kernel has had indices to check. Needs the lock.

 private:
  friend StreamState;

  struct Retired {
    History history;
    std::function<void()> release;
  };

  struct Kept {
    std::weak_ptr<void> token;
    std::shared_ptr<void> object;
  };

  void release_unheld() noexcept;
  StreamState& start_default_stream();
  Ref<StreamState> resume_adopted(backend::Stream& adopted);
  StreamState& add_stream(std::unique_ptr<backend::Stream> stream);

  std::unique_ptr<backend::Device> device_;
  backend::Properties properties_;
  DeviceKind kind_;
  int index_;
  std::string name_;
  std::atomic<StreamState*> default_stream_{nullptr};
  std::vector<std::unique_ptr<StreamState>> streams_;
  std::vector<StreamState*> idle_streams_;
  std::vector<StreamState*> recorders_;
  StreamState* stand_in_ = nullptr;
  // While this is over one, each operation is followed by an event. An adopted stream adds two, since it
  // needs those events even alone: once its owner begins a capture on it, none can be recorded for earlier
  // work.
  int streams_in_use_ = 0;
  std::vector<Retired> retired_;
  std::size_t last_retired_ = 0;  // How many of them were still in use at the latest look.
  std::vector<Kept> kept_;
  std::size_t last_held_ = 0;  // How many of them were held at the latest look.
};

}  // namespace cutwater::detail
