#include "cutwater/stream.hpp"

#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/internals.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"
#include "runtime/stream/query.hpp"

namespace cutwater {

using detail::Internals;

Stream::Stream() : Stream(Device::current()) {}

Stream::Stream(const Device& device, int priority)
    : state_(detail::with_room(Internals::state(device),
                               [&] { return Internals::state(device).create_stream(priority); })) {}

Stream Stream::current() { return current(Device::current()); }

Stream Stream::current(const Device& device) {
  return Internals::handle(detail::chosen_stream(Internals::state(device)));
}

Stream Stream::adopt(void* handle, const Device& device) {
  return Stream(Internals::state(device).adopt_stream(handle));
}

void* Stream::native_handle() const {
  const auto lock = state_->device().enter();
  return Internals::state(*this).backend().native_handle();
}

int Stream::priority() const {
  const auto lock = state_->device().enter();
  return state_->backend().priority();
}

Device Stream::device() const noexcept { return Internals::handle(state_->device()); }

void Stream::synchronize() const {
  const auto lock = state_->device().enter();
  if (Internals::state(*this).recording() != nullptr) {
    detail::refuse_to_capture("A wait", "Synchronize before the capture, or after a replay.");
  }
  state_->flush();
  const detail::Use enqueued = state_->latest();
  state_->wait_all();
  if (const auto& checks = state_->device().index_checks) checks->raise(enqueued);
}

bool detail::is_done(const Stream& stream) {
  StreamState& state = Internals::itself(stream);
  const auto lock = state.device().enter();
  if (Internals::state(stream).recording() != nullptr) {
    refuse_to_capture("A query of a stream", "Ask before the capture, or after a replay.");
  }
  state.flush();
  return state.backend().done();
}

void Stream::call(std::function<void()> callback) const {
  if (!callback) throw ValueError("The callback is empty. Pass a function.");
  // It is destroyed later, by a user's thread, since what it holds may need the driver to let go of.
  const auto held = std::make_shared<std::function<void()>>(std::move(callback));
  const auto lock = state_->device().enter();
  if (Internals::state(*this).recording() != nullptr) {
    detail::refuse_to_capture("A callback", "Enqueue it after each replay.");
  }
  state_->flush();
  // The task comes first, so that the operation finds it pending.
  std::function<void()> task = detail::as_task(*held, state_->device().keep_while_held(held));
  detail::Operation(*state_, {})->call(std::move(task));
  detail::note_unstarted_callback();
}

}  // namespace cutwater
