#include "runtime/memory/storage.hpp"

#include <mutex>

#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/disposal.hpp"

namespace cutwater::detail {

Ref<Storage> Storage::share() noexcept {
  if (!retain_if_alive()) {
    retain();
    ++revivals_;
  }
  return Ref<Storage>::adopt(this);
}

void Storage::dispose() noexcept {
  dispose_under(device_.lock, [this] {
    if (revivals_ == 0 && version != nullptr) device_.deferral->abandon(*this);
    if (revivals_ == 0) return destroy();
    --revivals_;
  });
}

void refuse_element_write() {
  throw ValueError(
      "An element that was read with an integer for every axis, as in `x[i, j]`, is a value, so a write to "
      "it "
      "would not reach `x`. Assign to `x[i, j]` itself, or take the view `x[i, j, ...]`.");
}

Ref<Storage> PooledStorage::create_empty(DeviceState& device, std::size_t bytes) {
  void* const spare = device.spare_storages.take();
  return Ref<Storage>::adopt(spare != nullptr ? new (spare) PooledStorage(device, bytes)
                                              : new PooledStorage(device, bytes));
}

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
  taint.reset();
}

void PooledStorage::take_memory(PooledStorage& other) noexcept {
  hold(std::exchange(other.block_, nullptr));
  taint = std::move(other.taint);
  other.deallocate();
}

void PooledStorage::destroy() noexcept {
  deallocate();
  if (!device().spare_storages.keep(this)) return delete this;
  this->~PooledStorage();
}

Ref<Storage> ForeignStorage::create(DeviceState& device, backend::Region region, const History& earlier,
                                    std::function<void()> release) {
  auto* storage = new ForeignStorage(device, region.bytes);
  storage->address = region.address;
  storage->is_ragged = (region.address | region.bytes) % 16 != 0;
  storage->is_anchored = storage->is_visible = true;
  storage->history_ = earlier;
  storage->history = &storage->history_;
  storage->release_ = std::move(release);
  return Ref<Storage>::adopt(storage);
}

void ForeignStorage::destroy() noexcept {
  if (release_) device().retire(history_, std::exchange(release_, nullptr));
  delete this;
}

}  // namespace cutwater::detail
