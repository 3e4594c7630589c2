#include "runtime/stream/stream_state.hpp"

#include <algorithm>

#include "backend/cuda/cuda.hpp"
#include "core/best_effort.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

StreamState::StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream)
    : device_(device), backlog_(device.backlog), stream_(std::move(stream)), own_(stream_) {}

bool StreamState::is_alone() const noexcept { return device_.streams_in_use_ + (counted_ ? 0 : 1) <= 1; }

[[gnu::hot]] Use StreamState::count_operation() noexcept {
  ++enqueued_;
  if (!counted_) {
    counted_ = true;
    ++device_.streams_in_use_;
  }
  // With a mark after each operation, another stream's wait takes in no unrelated later work.
  if (device_.streams_in_use_ > 1) best_effort([this] { add_mark(); });
  return latest();
}

Use StreamState::count_unmarked() noexcept {
  ++unmarked_counted_;
  return count_operation();
}

void StreamState::wait_for_unmarked() {
  if (unmarked_count() == 0) return;
  const std::uint64_t counted = unmarked_counted_;
  {
    const Unlocked unlocked(device_.lock);
    backend::cuda::wait_for_all_work(device_.backend());
  }
  unmarked_ended_ = std::max(unmarked_ended_, counted);
}

bool StreamState::reached(std::uint64_t ticket) {
  if (ticket <= completed_) return true;
  if (unmarked_count() != 0 || (backlog_.is_for(*this) && !backlog_.advance())) return false;
  const Mark& mark = mark_after(ticket);
  if (!mark.event->done()) return false;
  complete(mark.ticket);
  return true;
}

// A loop of short kernels never fills the queue. Finding that out, once in a queue's depth, spares its
// launches the cost of getting ready to block.
bool StreamState::catch_up() {
  if ((enqueued_ - completed_) % queue_depth != 0 || adopted_ || backlog_.is_for(*this) ||
      !stream_->drains_soon())
    return false;
  complete(enqueued_);
  return true;
}

void StreamState::follow(const Use& use) {
  if (use.ticket <= use.stream->completed_) return;
  if (use.stream->unmarked_count() != 0) [[unlikely]] {
    backend::cuda::wait_for_all_work(device_.backend());  // The caller is enqueuing, and must keep the lock.
    use.stream->unmarked_ended_ = use.stream->unmarked_counted_;
  }
  auto known = std::ranges::find(followed_, use.stream, &Use::stream);
  if (known == followed_.end()) known = followed_.insert(known, {use.stream, 0});
  if (use.ticket <= known->ticket) return;
  const Mark& mark = use.stream->mark_after(use.ticket);
  stream_->wait(*mark.event);
  known->ticket = mark.ticket;
}

void StreamState::wait_until(std::uint64_t ticket) {
  if (ticket <= completed_) return;
  refuse_in_callback();
  backlog_.send();
  if (ticket <= completed_) return;
  const Mark mark = mark_after(ticket);
  wait_for_unmarked();
  {
    const Unlocked unlocked(device_.lock);
    mark.event->synchronize();
  }
  complete(mark.ticket);
}

void StreamState::wait_all() {
  backlog_.send();
  const std::uint64_t ticket = enqueued_;
  const std::shared_ptr<backend::Stream> stream = stream_;
  wait_for_unmarked();
  {
    const Unlocked unlocked(device_.lock);
    stream->synchronize();
  }
  complete(ticket);
  device_.release_retired();
}

void StreamState::flush(Deferral::Scope scope) {
  if (device_.deferral) device_.deferral->flush(*this, scope);
  backlog_.send();
}

void StreamState::flush() {
  flush(this == device_.default_stream_ ? Deferral::Scope::own : Deferral::Scope::shared);
}

bool StreamState::has_deferred() const noexcept {
  return device_.deferral && device_.deferral->has_work(*this);
}

void StreamState::stop_recording() noexcept {
  stream_ = own_;
  device_.lock.postpone([recording = std::exchange(recording_, nullptr)] {});
}

void StreamState::notice_capture() {
  if (recording_ && recording_->is_foreign()) return recording_->origin().notice_capture();
  if (!adopted_) return;
  const std::uint64_t capture = adopted_->owners_capture();
  if (capture == owners_capture_) return;
  end_owners_capture();
  move_to(capture != 0 ? own_ : adopted_);
  if (capture == 0) return;
  const auto recording = std::make_shared<Recording>(*this, Recording::Owner::foreign);
  adopted_->give_to_owners_graph(device_.keep_while_held(recording));
  owners_recorder_ = &device_.start_recorder(recording);
  owners_recorder_->stream_ = adopted_;
  owners_capture_ = capture;
}

void StreamState::end_owners_capture() noexcept {
  if (owners_recorder_ != nullptr) std::exchange(owners_recorder_, nullptr)->stop_recording();
  owners_capture_ = 0;
}

// The numbering carries on. An adopted stream has a mark after each operation, so this never touches one that
// its owner has begun to capture.
void StreamState::move_to(const std::shared_ptr<backend::Stream>& stream) {
  if (stream == stream_) return;
  if (enqueued_ > completed_) stream->wait(*mark_after(enqueued_).event);
  stream_ = stream;
  followed_.clear();
}

void StreamState::dispose() noexcept {
  if (!adopted_) return dispose_under(device_.lock, [this] { set_aside(); });
  // Its owner counts on our having let go once this returns.
  best_effort([this] { dispose_at_once(device_.lock, [this] { set_aside(); }); });
}

void StreamState::set_aside() noexcept {
  device_.streams_in_use_ -= adopted_ ? 2 : 1;
  end_owners_capture();
  adopted_.reset();
  slow_path_.reset();
  best_effort([this] {
    move_to(own_);  // An adopted stream's owner may now destroy it.
    device_.idle_streams_.push_back(this);
  });
}

const StreamState::Mark& StreamState::mark_after(std::uint64_t ticket) {
  if (marks_.empty() || marks_.back().ticket < ticket) add_mark();
  return *std::ranges::lower_bound(marks_, ticket, {}, &Mark::ticket);
}

void StreamState::add_mark() {
  if (marks_.size() > queue_depth) retire_oldest_mark();
  if (spare_events_.empty()) spare_events_.push_back(device_.backend().create_event(false));
  backend().record(*spare_events_.back());
  marks_.push_back({enqueued_, std::move(spare_events_.back())});
  spare_events_.pop_back();
}

void StreamState::complete(std::uint64_t ticket) {
  completed_ = std::max(completed_, ticket);
  while (!marks_.empty() && marks_.front().ticket <= completed_) retire_oldest_mark();
}

void StreamState::retire_oldest_mark() {
  // An event that a thread is waiting on must not be recorded again.
  if (marks_.front().event.use_count() == 1) spare_events_.push_back(std::move(marks_.front().event));
  marks_.pop_front();
}

}  // namespace cutwater::detail
