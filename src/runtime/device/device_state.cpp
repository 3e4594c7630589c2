#include "runtime/device/device_state.hpp"

#include <algorithm>

#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "core/threads/exit_guard.hpp"
#include "runtime/device/last_wait.hpp"
#include "runtime/index_checks.hpp"

namespace cutwater::detail {
namespace {

constexpr std::size_t few_retired = 64;

/// Neither runs nor destroys it, since the device may still be using what it would release.
void abandon(std::function<void()> release) noexcept {
  alignas(decltype(release)) std::byte grave[sizeof release];
  new (grave) std::function<void()>(std::move(release));
}

}  // namespace

DeviceState::DeviceState(std::unique_ptr<backend::Device> device, DeviceKind kind, int index)
    : device_(std::move(device)),
      properties_(device_->properties()),
      kind_(kind),
      index_(index),
      name_(cat(kind == DeviceKind::cuda ? "cuda:" : "cpu:", index)) {}

StreamState& DeviceState::start_default_stream() {
  about_to_block();  // This may be the call that starts the context.
  const std::lock_guard guard(lock);
  if (default_stream_ == nullptr) {
    StreamState& stream = add_stream(device_->create_stream());
    stream.counted_ = false;
    default_stream_ = &stream;
  }
  return *default_stream_;
}

Ref<StreamState> DeviceState::create_stream(int priority) {
  about_to_block();
  const auto guard = enter();
  backlog.send();
  // One that is still busy would make its new user wait for a stranger's work.
  const auto idle = std::ranges::find_if(
      idle_streams_, [priority](StreamState* s) { return s->priority_ == priority && s->is_idle(); });
  Ref<StreamState> stream;
  if (idle == idle_streams_.end()) {
    stream = Ref<StreamState>::adopt(&add_stream(device_->create_stream(priority)));
    stream->priority_ = priority;
  } else {
    stream = Ref<StreamState>::share(*idle);
    stream->last_adopted_ = nullptr;
    idle_streams_.erase(idle);
  }
  ++streams_in_use_;
  return stream;
}

Ref<StreamState> DeviceState::adopt_stream(void* handle) {
  refuse_in_callback();
  const std::shared_ptr<backend::Stream> adopted = device_->adopt_stream(handle);
  const std::lock_guard guard(lock);
  Ref<StreamState> stream = resume_adopted(*adopted);
  if (!stream) stream = create_stream();
  stream->move_to(adopted);
  stream->adopted_ = adopted;
  stream->last_adopted_ = adopted->native_handle();
  stream->slow_path_.emplace();
  ++streams_in_use_;
  return stream;
}

// A loop that adopts one stream for each call would otherwise make a new one for each call in flight.
Ref<StreamState> DeviceState::resume_adopted(backend::Stream& adopted) {
  const auto last = std::ranges::find(idle_streams_, adopted.native_handle(), &StreamState::last_adopted_);
  if (last == idle_streams_.end() || adopted.owners_capture() != 0) return {};
  auto stream = Ref<StreamState>::share(*last);
  idle_streams_.erase(last);
  ++streams_in_use_;
  return stream;
}

StreamState& DeviceState::stand_in() {
  if (stand_in_ == nullptr) stand_in_ = &add_stream(device_->create_stream());
  return *stand_in_;
}

bool DeviceState::is_capturing() const noexcept {
  return std::ranges::any_of(recorders_, [](StreamState* s) { return s->recording() != nullptr; });
}

void DeviceState::wait_for_unmarked_borrowers(std::uint64_t allowed) {
  if (stand_in_ == nullptr || stand_in_->unmarked_count() <= allowed) return;
  stand_in_->wait_for_unmarked();
  release_retired();
}

StreamState& DeviceState::add_stream(std::unique_ptr<backend::Stream> stream) {
  if (streams_.empty()) wait_at_exit();
  return *streams_.emplace_back(std::make_unique<StreamState>(*this, std::move(stream)));
}

StreamState& DeviceState::start_recorder(std::shared_ptr<Recording> recording) {
  // One that its last capture left with results to evaluate is an ordinary stream until they are done.
  auto idle = std::ranges::find_if(
      recorders_, [](StreamState* s) { return !s->recording_ && !s->has_deferred() && s->is_idle(); });
  if (idle == recorders_.end()) idle = recorders_.insert(idle, &add_stream(device_->create_stream()));
  (*idle)->is_recorder_ = true;
  (*idle)->recording_ = std::move(recording);
  return **idle;
}

std::shared_ptr<void> DeviceState::keep_while_held(std::shared_ptr<void> object) {
  // A program may never wait. Looking only when the list has doubled keeps the cost of each call flat.
  if (kept_.size() > 2 * last_held_) release_unheld();
  std::shared_ptr<void> token = std::make_shared<char>();
  kept_.push_back({token, std::move(object)});
  return token;
}

void DeviceState::release_unheld() noexcept {
  std::erase_if(kept_, [this](Kept& kept) {
    if (!kept.token.expired() || !best_effort([&] { lock.postpone([object = kept.object] {}); }))
      return false;
    kept.object = nullptr;
    return true;
  });
  last_held_ = kept_.size();
}

std::vector<StreamState*> DeviceState::running_streams() {
  std::vector<StreamState*> running;
  for (const auto& stream : streams_) {
    if (!stream->only_records()) running.push_back(stream.get());
  }
  return running;
}

std::vector<StreamState*> DeviceState::active_streams() {
  std::vector<StreamState*> active = running_streams();
  std::erase_if(active, [](const StreamState* stream) {
    return stream->references() == 0 && !stream->has_deferred() && stream->enqueued_ <= stream->completed_;
  });
  return active;
}

void DeviceState::synchronize() {
  const auto guard = enter();
  if (own_recorder() != nullptr)
    refuse_to_capture("A wait", "Synchronize before the capture, or after a replay.");
  // By index, since other threads may add streams while the lock is let go.
  const auto for_each_running = [this, count = streams_.size()](const auto& action) {
    for (std::size_t index = 0; index < count; ++index) {
      StreamState& stream = *streams_[index];
      stream.notice_capture();
      if (!stream.only_records()) action(stream);
    }
  };
  for_each_running([](StreamState& stream) { stream.flush(Deferral::Scope::own); });
  for_each_running([](StreamState& stream) { stream.wait_all(); });
  release_retired();
  if (index_checks) index_checks->raise();
}

void DeviceState::retire(const History& history, std::function<void()> release) noexcept {
  if (!best_effort([&] { retired_.push_back({history}); })) return abandon(std::move(release));
  retired_.back().release = std::move(release);
  // Looking at a long list only when it has doubled keeps the cost of each call flat.
  if (retired_.size() > few_retired && retired_.size() < 2 * last_retired_) return;
  // To release, the driver may wait for all its work: for a callback that needs the lock of this destructor's
  // language, or for the endless kernel that the user is exiting to get away from.
  if (!callbacks_are_pending() && !is_exiting()) release_retired();
}

void DeviceState::release_retired() noexcept {
  bool answers = true;  // A device that cannot say may still be using the memory.
  std::erase_if(retired_, [&](Retired& retired) {
    bool ended = false;
    answers = answers && best_effort([&] { ended = retired.history.ended(); });
    return ended && best_effort([&] { lock.postpone_release(std::move(retired.release)); });
  });
  last_retired_ = retired_.size();
  release_unheld();
  pool.return_outside_blocks();
}

}  // namespace cutwater::detail
