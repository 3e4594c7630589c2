#include "cutwater/event.hpp"

#include <mutex>

#include "cutwater/error.hpp"
#include "runtime/internals.hpp"
#include "runtime/operation.hpp"

namespace cutwater {

class Event::State {
 public:
  struct Record {
    detail::DeviceState* device = nullptr;
    std::shared_ptr<backend::Event> event;  // Null until the first record.
  };

  Record latest() {
    const std::lock_guard lock(mutex_);
    return record_;
  }

  void record(detail::DeviceState& device, backend::Stream& stream) {
    const std::lock_guard lock(mutex_);
    // An event belongs to one device, and one that a thread is using must keep its meaning.
    const bool reusable = record_.device == &device && record_.event.use_count() == 1;
    Record next = reusable ? record_ : Record{&device, device.backend().create_event(true)};
    stream.record(*next.event);
    record_ = std::move(next);
  }

 private:
  std::mutex mutex_;
  Record record_;
};

Event::Event() : state_(std::make_shared<State>()) {}

void Event::record(const Stream& stream) const {
  detail::StreamState& queue = detail::Internals::state(stream);
  const std::lock_guard lock(queue.device().lock);
  queue.evaluate_deferred();
  state_->record(queue.device(), queue.backend());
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

void Stream::wait(const Event& event) const {
  const Event::State::Record record = event.state_->latest();
  if (record.device != &state_->device()) return event.synchronize();
  const detail::Operation operation(*state_, {});
  operation->wait(*record.event);
}

}  // namespace cutwater
