#include "runtime/device_state.hpp"

#include <algorithm>

#include "core/best_effort.hpp"
#include "core/text.hpp"

namespace cutwater::detail {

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

Ref<StreamState> DeviceState::create_stream() {
  about_to_block();
  const std::lock_guard guard(lock);
  // One that is still busy would make its new user wait for a stranger's work.
  const auto idle =
      std::ranges::find_if(idle_streams_, [](StreamState* s) { return s->reached(s->enqueued_); });
  Ref<StreamState> stream;
  if (idle == idle_streams_.end()) {
    stream = Ref<StreamState>::adopt(&add_stream(device_->create_stream()));
  } else {
    stream = Ref<StreamState>::share(*idle);
    idle_streams_.erase(idle);
  }
  ++streams_in_use_;
  return stream;
}

Ref<StreamState> DeviceState::adopt_stream(void* handle) {
  std::unique_ptr<backend::Stream> adopted = device_->adopt_stream(handle);
  const std::lock_guard guard(lock);
  Ref<StreamState> stream = create_stream();  // It has no work, so its backend can be exchanged.
  stream->stream_ = std::move(adopted);
  stream->adopted_ = true;
  stream->followed_.clear();
  return stream;
}

StreamState& DeviceState::add_stream(std::unique_ptr<backend::Stream> stream) {
  return *streams_.emplace_back(std::make_unique<StreamState>(*this, std::move(stream)));
}

void DeviceState::synchronize() {
  const std::lock_guard guard(lock);
  // By index, since other threads may add streams while the lock is let go.
  const std::size_t count = streams_.size();
  for (std::size_t index = 0; index < count; ++index) streams_[index]->evaluate_deferred();
  for (std::size_t index = 0; index < count; ++index) streams_[index]->wait_all();
  release_retired();
}

void DeviceState::retire(const History& history, std::function<void()> release) noexcept {
  retired_.push_back({history, std::move(release)});
  release_retired();
}

void DeviceState::release_retired() noexcept {
  std::erase_if(retired_, [this](Retired& retired) {
    bool ended = true;  // A device that has failed runs nothing more.
    best_effort([&] { ended = retired.history.ended(); });
    if (!ended) return false;
    lock.postpone(std::move(retired.release));
    return true;
  });
}

}  // namespace cutwater::detail
