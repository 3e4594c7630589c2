#include "runtime/stream/foreign_stream.hpp"

#include <bit>
#include <mutex>

#include "backend/cuda/cuda.hpp"
#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "runtime/internals.hpp"

namespace cutwater::detail {

ForeignStream::ForeignStream(DeviceState& device, std::uintptr_t handle)
    : stream_(device.backend().adopt_stream(std::bit_cast<void*>(handle))) {}

bool ForeignStream::is_behind(const StreamState& ours) const {
  const std::lock_guard lock(ours.device().lock);
  return ours.backend().native_handle() == stream_->native_handle();
}

void ForeignStream::precede(StreamState& ours) const {
  const std::lock_guard lock(ours.device().lock);
  if (is_behind(ours)) return;
  const std::unique_ptr<backend::Event> event = ours.device().backend().create_event(false);
  stream_->record(*event);
  if (ours.recording() == nullptr) return ours.backend().wait(*event);
  const Unlocked unlocked(ours.device().lock);
  event->synchronize();
}

bool ForeignStream::try_precede(StreamState& ours) const noexcept {
  bool ordered = false;
  best_effort([&] {
    if (is_capturing()) return;
    const std::unique_ptr<backend::Event> event = ours.device().backend().create_event(false);
    stream_->record(*event);
    if (is_capturing()) return;  // Another thread has just begun one, which a wait would join.
    ours.backend().wait(*event);
    ordered = true;
  });
  return ordered;
}

void ForeignStream::follow(StreamState& ours) const {
  const std::lock_guard lock(ours.device().lock);
  if (is_behind(ours) || ours.recording() != nullptr) return;
  const std::unique_ptr<backend::Event> event = ours.device().backend().create_event(false);
  ours.backend().record(*event);
  stream_->wait(*event);
}

Device gpu_holding(std::uintptr_t address) {
  const Device nearest = nearest_device(DeviceKind::cuda);
  if (address == 0) return nearest;
  return Device(cat("cuda:", backend::cuda::find_holder(Internals::state(nearest).backend(), address)));
}

Device nearest_device(DeviceKind kind) {
  const Device current = Device::current();
  return current.kind() == kind ? current : Device(kind == DeviceKind::cuda ? "cuda" : "cpu");
}

}  // namespace cutwater::detail
