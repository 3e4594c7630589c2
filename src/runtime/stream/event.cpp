#include "cutwater/event.hpp"

#include <mutex>

#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/internals.hpp"
#include "runtime/operation.hpp"

namespace cutwater {

class Event::State {
 public:
  struct Record {
    detail::DeviceState* device = nullptr;
    std::shared_ptr<backend::Event> event;  // Null until the first record.
    detail::Use work = {};
  };

  static void dispose(State* state) noexcept {
    if (detail::DeviceState* device = state->record_.device) {
      return detail::dispose_in_driver(device->lock, [state] { delete state; });
    }
    delete state;
  }

  Record latest() {
    detail::give_way_to_callbacks();  // A record that a full queue holds up has the mutex.
    const ForkSafeLock lock(mutex_);
    if (!captured_) return record_;
    throw CaptureError(
        "This event was last recorded in a capture, where it only orders that capture's work. Record it "
        "before or after a replay.");
  }

  bool is_captured() {
    const ForkSafeLock lock(mutex_);
    return captured_;
  }

  void capture() {
    const ForkSafeLock lock(mutex_);
    captured_ = true;
  }

  void record(detail::StreamState& stream) {
    detail::DeviceState& device = stream.device();
    const ForkSafeLock lock(mutex_);
    // An event belongs to one device, and one that a thread is using must keep its meaning.
    const bool reusable = record_.device == &device && record_.event.use_count() == 1;
    Record next = reusable ? record_ : Record{&device, device.backend().create_event(true)};
    stream.backend().record(*next.event);
    next.work = stream.latest();
    record_ = std::move(next);
    captured_ = false;
  }

 private:
  std::mutex mutex_;
  Record record_;
  bool captured_ = false;
};

Event::Event() : state_(new State, State::dispose) {}

void Event::record(const Stream& stream) const {
  detail::StreamState& queue = detail::Internals::state(stream);
  const std::lock_guard lock(queue.device().lock);
  if (queue.recording() != nullptr) return state_->capture();
  queue.flush();
  state_->record(queue);
}

bool Event::done() const {
  const State::Record record = state_->latest();
  return record.event == nullptr || record.event->done();
}

void Event::synchronize() const {
  const State::Record record = state_->latest();
  if (record.event == nullptr) return;
  about_to_block();
  record.event->synchronize();
  const std::lock_guard lock(record.device->lock);
  record.device->release_retired();
  if (record.device->index_checks) record.device->index_checks->raise(record.work);
}

double Event::seconds_since(const Event& start) const {
  const State::Record first = start.state_->latest();
  const State::Record last = state_->latest();
  if (first.event == nullptr || first.device != last.device) {
    throw ValueError("There is no time between these events. Record both, on streams of one device.");
  }
  about_to_block();
  first.event->synchronize();
  last.event->synchronize();
  return last.event->seconds_since(*first.event);
}

void* Event::native_handle() const {
  const State::Record record = state_->latest();
  return record.event != nullptr ? record.event->native_handle() : nullptr;
}

void Stream::wait(const Event& event) const {
  const detail::StreamState& queue = detail::Internals::state(*this);
  // A graph runs its work in the order of its lines, and cannot depend on what is outside it.
  const bool recorded = &queue != state_.get();
  if (recorded && &queue == detail::own_recorder() && event.state_->is_captured()) return;
  const Event::State::Record record = event.state_->latest();
  if (recorded || record.event == nullptr || record.device->kind() != state_->device().kind()) {
    return event.synchronize();
  }
  detail::Operation(*state_, {})->wait(*record.event);
}

}  // namespace cutwater
