#include "cutwater/stream.hpp"

#include "runtime/internals.hpp"
#include "runtime/scopes.hpp"

namespace cutwater {

using detail::Internals;

Stream::Stream() : Stream(Device::current()) {}

Stream::Stream(const Device& device) : state_(Internals::state(device).create_stream()) {}

Stream Stream::current() { return current(Device::current()); }

Stream Stream::current(const Device& device) {
  return Internals::handle(detail::current_stream(Internals::state(device)));
}

Stream Stream::adopt(void* handle, const Device& device) {
  return Stream(Internals::state(device).adopt_stream(handle));
}

void* Stream::native_handle() const { return state_->backend().native_handle(); }

Device Stream::device() const noexcept { return Internals::handle(state_->device()); }

void Stream::synchronize() const {
  const std::lock_guard lock(state_->device().lock);
  state_->evaluate_deferred();
  state_->wait_all();
}

}  // namespace cutwater
