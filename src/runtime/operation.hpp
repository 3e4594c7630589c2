#pragma once

#include <mutex>
#include <span>

#include "runtime/device/device_state.hpp"
#include "runtime/launch/touched.hpp"
#include "runtime/measure/activity.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// One piece of work on a stream: every read and write of device memory passes through here.
///
/// Making one enqueues the deferred work that makes what it uses, or that reads what it writes, then
/// orders the stream after conflicting work. While it exists, it holds the device's lock, the storages'
/// addresses are valid, and the caller enqueues. Its end records the uses. On a recorder, the recording
/// takes note of the storages instead, and a replay is ordered in its place.
class Operation {
 public:
  /// Says that the caller holds the lock, and has seen to deferred work itself.
  struct Settled {
    std::span<const Dependence> dependences;  ///< One for each access. Without them, all depends on all.
  };

  /// `accesses` must outlive this. Throws ValueError for another device's storage, ClosedError for a closed
  /// one, and ValueError for a write to a read-only one.
  Operation(StreamState& stream, std::span<const StorageAccess> accesses)
      : lock_(stream.device().lock), stream_(stream), accesses_(accesses) {
    while (!settle(stream.device(), accesses)) {
    }
    order();
  }

  Operation(StreamState& stream, std::span<const StorageAccess> accesses, Settled settled)
      : lock_(stream.device().lock), stream_(stream), accesses_(accesses), dependences_(settled.dependences) {
    order();
  }

  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  [[gnu::always_inline]] ~Operation() {
    if (on_slow_path_ && leave_slow_path()) [[unlikely]] {
      return;
    }
    const Use use = stream_.count_operation();
    bool is_tainted = false;
    for (const auto& [storage, writes] : accesses_) {
      storage->history->record(use, writes);
      is_tainted |= storage->taint != nullptr;
    }
    if (is_tainted) [[unlikely]] {
      pass_on_taints();
    }
  }

  backend::Stream* operator->() const { return &stream_.backend(); }
  std::span<const StorageAccess> accesses() const noexcept { return accesses_; }

  /// Has a profile time what is enqueued from here on. `describe` gives an Activity, and is called only then.
  template <class Describe>
  void time(const Describe& describe) const {
    if (on_slow_path_ && is_profiled()) [[unlikely]] {
      describe_and_start_timing(describe);
    }
  }

  /// Enqueues a kernel, and counts it.
  void launch(const backend::Launch& launch) const {
    if (on_slow_path_ && stream_.recording() != nullptr) [[unlikely]] {
      return record(launch);
    }
    enqueue_launch(stream_, launch, accesses_);
    ++stream_.device().launches;
  }

  /// As `launch` and `->`, for work that joins the device's backlog if there is one. The launch of a promised
  /// kernel starts one. The caller has seen that the backlog accepts the stream.
  void launch_in_turn(const backend::Launch& own, const std::shared_ptr<PromisedKernel>& promise) const {
    Backlog& backlog = stream_.device().backlog;
    if (!promise && backlog.is_empty()) [[likely]] {
      return launch(own);
    }
    backlog.add(stream_, own, promise);
    ++stream_.device().launches;
  }
  template <class Enqueue>
  void in_turn(const Enqueue& enqueue) const {
    Backlog& backlog = stream_.device().backlog;
    if (backlog.is_empty()) return enqueue(stream_.backend());
    backlog.add(stream_, enqueue);
  }
  void copy_in_turn(backend::Address target, backend::Address source, std::size_t bytes) const {
    time([&] { return Activity{"copy", 2 * bytes}; });
    in_turn([=](backend::Stream& stream) { stream.copy(target, source, bytes); });
  }

  /// Takes one step towards what `Settled` promises, and says whether it is there. Enqueuing may let go of
  /// the lock, so only a pass that finds nothing to do counts.
  static bool settle(DeviceState& device, std::span<const StorageAccess> accesses) {
    for (const auto& [storage, writes] : accesses) {
      if (&storage->device() != &device) refuse_other_device(device, *storage);
      if (storage->version != nullptr && !device.deferral->settle(*storage, writes)) return false;
    }
    if (device.backlog.is_empty()) return true;
    device.backlog.send();
    return false;
  }

  /// On the CPU device, work on memory that another library shares has ended by the time that its thread lets
  /// go of the lock. Call this first, after work that can fail, so that this call raises the failure. It lets
  /// go of the lock meanwhile.
  static void finish_shared_work() {
    if (with_shared_work != nullptr) [[unlikely]] {
      wait_for_shared_work();
    }
  }

 private:
  static void wait_for_shared_work();
  static inline thread_local StreamState* with_shared_work = nullptr;

  void order() {
    if (SlowPath::any() && enter_slow_path()) [[unlikely]] {
      return;
    }
    for (const auto& [storage, writes] : accesses_) {
      if (storage->closed || storage->awaits_replay || storage->shared) [[unlikely]] {
        check_contents();
      }
      storage->history->order(stream_, writes);
    }
    if (stream_.may_be_full()) about_to_block();
  }

  /// Each says whether the work is recorded.
  bool enter_slow_path();
  bool leave_slow_path() noexcept;

  bool is_profiled() const noexcept {
    return stream_.device().timeline != nullptr && stream_.recording() == nullptr;
  }
  template <class Describe>
  [[gnu::cold, gnu::noinline]] void describe_and_start_timing(const Describe& describe) const {
    start_timing(describe());
  }
  void start_timing(Activity activity) const;
  [[gnu::cold]] void record(backend::Launch launch) const;
  [[gnu::cold]] void check_contents() const;
  [[gnu::cold]] void pass_on_taints() const noexcept;
  [[noreturn]] static void refuse_other_device(const DeviceState& device, const Storage& storage);

  std::lock_guard<DeviceLock> lock_;
  StreamState& stream_;
  std::span<const StorageAccess> accesses_;
  std::span<const Dependence> dependences_;
  bool on_slow_path_ = false;
};

}  // namespace cutwater::detail
