// Pinned and managed memory. The host may change it at any time, so it is exposed for life.

#include "runtime/memory/host_visible.hpp"

#include <bit>

#include "backend/cuda/cuda.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/memory.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/internals.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"

namespace cutwater {

using detail::DeviceState;
using detail::ForeignStorage;
using detail::Internals;

namespace {

Memory wrap(DeviceState& device, MemoryKind kind, backend::Region region, void* host,
            std::function<void()> release) {
  auto storage = ForeignStorage::create(device, region, {}, std::move(release));
  storage->kind = kind;
  storage->exposures = 1;
  static_cast<ForeignStorage&>(*storage).host = static_cast<std::byte*>(host);
  return Internals::handle(std::move(storage), 0, region.bytes);
}

/// The stream's device, which has let go of what was dropped, so that it can be had again.
DeviceState& tidy_device_of(const Stream& stream) {
  DeviceState& device = Internals::state(stream).device();
  about_to_block();
  const std::lock_guard lock(device.lock);
  device.release_retired();
  return device;
}

}  // namespace

void detail::admit_host(const Storage& storage) {
  DeviceState& device = storage.device();
  // On such a device, only memory that another library lent is truly managed.
  if (device.properties().concurrent_managed_access || storage.kind != MemoryKind::managed || !storage.shared)
    return;
  const Unlocked unlocked(device.lock);
  backend::cuda::wait_for_all_work(device.backend());
}

Memory Memory::allocate(std::size_t bytes, MemoryKind kind, const Stream& stream) {
  if (kind == MemoryKind::device) return allocate(bytes, stream);
  DeviceState& device = tidy_device_of(stream);
  if (bytes >> 62 != 0) throw OutOfMemoryError(cat("No host has ", bytes, " bytes. Check the size."));
  backend::Device& source = device.backend();
  const std::size_t size = std::max<std::size_t>(bytes, 1);
  // Without concurrent access, any later kernel would make a host's view of managed memory crash.
  if (kind == MemoryKind::pinned || !device.properties().concurrent_managed_access) {
    void* host = source.allocate_pinned(size);
    return wrap(device, kind, {std::bit_cast<backend::Address>(host), bytes}, host,
                [&source, host] { source.free_pinned(host); });
  }
  const backend::Address address = detail::with_room(device, [&] { return source.allocate_managed(size); });
  return wrap(device, kind, {address, bytes}, std::bit_cast<void*>(address),
              [&source, address] { source.free(address); });
}

Memory Memory::pin(std::span<std::byte> host, std::function<void()> release, const Stream& stream) {
  DeviceState& device = tidy_device_of(stream);
  if (host.data() == nullptr && !host.empty())
    throw ValueError("Cannot pin a null pointer. Pass host memory.");
  backend::Device& source = device.backend();
  const backend::Address address = host.empty() ? 0 : source.pin(host);
  return wrap(device, MemoryKind::pinned, {address, host.size()}, host.data(),
              [&source, host, release = std::move(release)] {
                if (!host.empty()) source.unpin(host);
                if (release) release();
              });
}

MemoryKind Memory::kind() const noexcept { return storage_ ? storage_->kind : MemoryKind::device; }

std::span<std::byte> Memory::host_view() const {
  if (!storage_) return {};
  if (kind() == MemoryKind::device) {
    throw ValueError("The host cannot see device memory. Download it, or use pinned or managed memory.");
  }
  if (detail::own_recorder() != nullptr) {
    detail::refuse_to_capture("The host's use of memory",
                              "Take the view before the capture, or after a replay.");
  }
  const std::lock_guard lock(storage_->device().lock);
  const detail::StorageAccess access[] = {{storage_.get(), true}};
  while (!detail::Operation::settle(storage_->device(), access)) {
  }
  storage_->history->wait();
  detail::IndexChecks::vouch_for(*storage_);
  detail::require_unpoisoned(*storage_);
  detail::admit_host(*storage_);
  return {static_cast<ForeignStorage&>(*storage_).host + offset_, bytes_};
}

}  // namespace cutwater
