#include "runtime/memory/storage.hpp"

#include <mutex>

#include "runtime/device_state.hpp"

namespace cutwater::detail {

Ref<Storage> PooledStorage::create(std::size_t bytes, StreamState& stream) {
  DeviceState& device = stream.device();
  auto* storage = new PooledStorage(device, bytes);
  auto result = Ref<Storage>::adopt(storage);
  const std::lock_guard lock(device.lock);
  while (!storage->try_allocate(stream)) device.pool.make_room(bytes);
  return result;
}

bool PooledStorage::try_allocate(StreamState& stream) {
  block_ = device().pool.try_take(bytes(), stream);
  if (block_ == nullptr) return false;
  address = block_->address;
  history = &block_->history;
  return true;
}

void PooledStorage::deallocate() noexcept {
  if (block_ != nullptr) device().pool.give_back(*std::exchange(block_, nullptr), bytes());
  address = 0;
  history = nullptr;
}

void PooledStorage::dispose() noexcept {
  {
    const std::lock_guard lock(device().lock);
    deallocate();
  }
  delete this;
}

Ref<Storage> ForeignStorage::create(DeviceState& device, backend::Region region, const History& earlier,
                                    std::function<void()> release) {
  auto* storage = new ForeignStorage(device, region.bytes);
  storage->address = region.address;
  storage->history_ = earlier;
  storage->history = &storage->history_;
  storage->release_ = std::move(release);
  return Ref<Storage>::adopt(storage);
}

void ForeignStorage::dispose() noexcept {
  if (release_) {
    const std::lock_guard lock(device().lock);
    device().retire(history_, std::exchange(release_, nullptr));
  }
  delete this;
}

}  // namespace cutwater::detail
