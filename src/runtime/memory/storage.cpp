#include "runtime/memory/storage.hpp"

#include <mutex>

#include "runtime/capture/recording.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/disposal.hpp"

namespace cutwater::detail {

Ref<Storage> PooledStorage::create(std::size_t bytes, StreamState& stream) {
  DeviceState& device = stream.device();
  auto* storage = new PooledStorage(device, bytes);
  auto result = Ref<Storage>::adopt(storage);
  const std::lock_guard lock(device.lock);
  // Its owner may fill it between replays, so it cannot have a block that a graph uses for something else.
  while (!storage->hold(stream.recording() == nullptr ? device.pool.try_take(bytes, stream)
                                                      : stream.recording()->lend_new(bytes, stream))) {
    device.pool.make_room(bytes, stream);
  }
  return result;
}

Ref<Storage> PooledStorage::adopt(DeviceState& device, Block& block, std::size_t bytes) {
  auto* storage = new PooledStorage(device, bytes);
  storage->hold(&block);
  return Ref<Storage>::adopt(storage);
}

bool PooledStorage::try_allocate(StreamState& stream) {
  if (Recording* recording = stream.recording()) [[unlikely]] {
    return hold(recording->lend(bytes(), stream));
  }
  return hold(device().pool.try_take(bytes(), stream));
}

bool PooledStorage::hold(Block* block) noexcept {
  block_ = block;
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
  dispose_under(device().lock, [this] {
    deallocate();
    delete this;
  });
}

Ref<Storage> ForeignStorage::create(DeviceState& device, backend::Region region, const History& earlier,
                                    std::function<void()> release) {
  auto* storage = new ForeignStorage(device, region.bytes);
  storage->address = region.address;
  storage->is_ragged = (region.address | region.bytes) % 16 != 0;
  storage->history_ = earlier;
  storage->history = &storage->history_;
  storage->release_ = std::move(release);
  return Ref<Storage>::adopt(storage);
}

void ForeignStorage::dispose() noexcept {
  if (!release_) {
    delete this;
    return;
  }
  dispose_under(device().lock, [this] {
    device().retire(history_, std::exchange(release_, nullptr));
    delete this;
  });
}

}  // namespace cutwater::detail
