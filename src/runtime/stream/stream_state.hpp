#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "runtime/deferral.hpp"
#include "runtime/history.hpp"
#include "runtime/slow_path.hpp"
#include "runtime/stream/backlog.hpp"
#include "runtime/stream/callbacks.hpp"

namespace cutwater::detail {

class Recording;

/// A backend stream and its numbered operations. It lives as long as its device, so histories point to it
/// without counting: the references are users' handles, and when those have gone it serves a later Stream.
/// Everything here needs the device's lock.
///
/// A recorder is one that no user has: captured work goes to it, and is neither numbered nor ordered.
class StreamState final : public Counted {
 public:
  StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream);
  ~StreamState() override = default;

  DeviceState& device() const noexcept { return device_; }

  /// The backend's stream, which has all the work so far. A caller that may let go of the device's lock sends
  /// the backlog first.
  backend::Stream& backend() const {
    if (backlog_.is_for(*this)) [[unlikely]] {
      backlog_.send_keeping_lock();
    }
    return *stream_;
  }

  /// Whether no other stream of the device is in use.
  bool is_alone() const noexcept;

  /// The work enqueued so far.
  Use latest() noexcept { return {this, enqueued_}; }

  /// Numbers the operation that was just enqueued.
  Use count_operation() noexcept;

  /// Numbers an operation that stands for all the work that the GPU has been given so far, by any library. No
  /// event can mark that, so nothing here counts as ended until something needs it, and the host has waited
  /// for the whole GPU.
  Use count_unmarked() noexcept;
  std::uint64_t unmarked_count() const noexcept { return unmarked_counted_ - unmarked_ended_; }

  /// That wait. It lets go of the device's lock meanwhile.
  void wait_for_unmarked();

  /// Whether enqueuing may block, because so much may be queued already.
  bool may_be_full() { return enqueued_ - completed_ >= queue_depth && !catch_up(); }

  /// Whether the work up to `ticket` has ended. It does not wait.
  bool reached(std::uint64_t ticket);

  /// Makes later work here wait for `use`, which is on another stream.
  void follow(const Use& use);

  /// Each blocks, and lets go of the device's lock meanwhile.
  void wait_until(std::uint64_t ticket);
  void wait_all();

  /// Enqueues deferred results of this stream's lines. It may let go of the device's lock.
  void flush(Deferral::Scope scope);

  /// As a wait for this stream does. Threads that use a stream of their own making share it on purpose, but
  /// all have the default one, and there none may change how another's lines are fused.
  void flush();

  bool has_deferred() const noexcept;

  /// What a recorder is recording; otherwise null.
  Recording* recording() const noexcept { return recording_.get(); }
  void stop_recording() noexcept;

  /// Catches up with a capture that an adopted stream's owner has begun or ended. During one, new work goes
  /// to `owners_recorder`, and work from before it goes on in a stream of our own.
  void notice_capture();
  StreamState* owners_recorder() const noexcept { return owners_recorder_; }

 private:
  friend Backlog;
  friend DeviceState;

  /// The driver queues about a thousand launches before a launch blocks.
  static constexpr std::uint64_t queue_depth = 1000;

  /// An event that was recorded right after operation `ticket`.
  struct Mark {
    std::uint64_t ticket;
    std::shared_ptr<backend::Event> event;
  };

  void dispose() noexcept override;
  void set_aside() noexcept;
  bool is_idle() { return reached(enqueued_); }
  bool only_records() const noexcept {
    return recording_ || (is_recorder_ && enqueued_ == 0 && !has_deferred());
  }
  bool catch_up();
  void end_owners_capture() noexcept;
  void move_to(const std::shared_ptr<backend::Stream>& stream);
  const Mark& mark_after(std::uint64_t ticket);
  void add_mark();
  void complete(std::uint64_t ticket);
  void retire_oldest_mark();

  DeviceState& device_;
  Backlog& backlog_;                         // The device's.
  std::shared_ptr<backend::Stream> stream_;  // `own_`, or someone else's.
  std::shared_ptr<Recording> recording_;
  bool counted_ = true;  // Among the device's streams in use. A default stream is not, until it has work.
  std::uint64_t enqueued_ = 0;
  std::uint64_t completed_ = 0;
  std::uint64_t unmarked_counted_ = 0;
  std::uint64_t unmarked_ended_ = 0;
  std::deque<Mark> marks_;
  std::vector<std::shared_ptr<backend::Event>> spare_events_;
  std::vector<Use> followed_;  // The latest use waited for on each other stream.
  std::shared_ptr<backend::Stream> own_;
  bool is_recorder_ = false;
  int priority_ = 0;  // What `own_` was asked to have.

  std::shared_ptr<backend::Stream> adopted_;
  void* last_adopted_ = nullptr;       // A handle, which may have been destroyed since.
  std::optional<SlowPath> slow_path_;  // While there is an adopted stream.
  std::uint64_t owners_capture_ = 0;
  StreamState* owners_recorder_ = nullptr;
};

}  // namespace cutwater::detail
