#include "runtime/stream/foreign_stream.hpp"

#include <bit>
#include <mutex>

#include "backend/cuda/cuda.hpp"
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

void ForeignStream::follow(StreamState& ours) const {
  const std::lock_guard lock(ours.device().lock);
  if (is_behind(ours) || ours.recording() != nullptr) return;
  const std::unique_ptr<backend::Event> event = ours.device().backend().create_event(false);
  ours.backend().record(*event);
  stream_->wait(*event);
}

void follow_every_stream(StreamState& ours) {
  DeviceState& device = ours.device();
  const std::lock_guard lock(device.lock);
  const std::unique_ptr<backend::Event> event = device.backend().create_event(false);
  if (!device.is_capturing() && backend::cuda::record_all_work(device.backend(), *event)) {
    return ours.backend().wait(*event);
  }
  ForeignStream(device, ForeignStream::legacy).precede(ours);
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
