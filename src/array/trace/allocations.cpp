#include "array/trace/allocations.hpp"

#include <vector>

namespace cutwater::detail {

Storage* Allocations::add(Storage* home, std::size_t bytes) {
  all_.push_back({home, home == nullptr});
  Allocation& allocation = all_.back();
  if (home == nullptr) allocation.storage = PooledStorage::create_empty(stream_.device(), bytes).leak();
  is_short_ = is_short_ || !static_cast<PooledStorage*>(allocation.storage)->try_allocate(stream_);
  return allocation.storage;
}

// All are held at once. Otherwise, where only some fit, each would push another out for ever.
void Allocations::make_room() {
  std::vector<std::size_t> sizes;
  for (const Allocation& allocation : all_) sizes.push_back(allocation.storage->bytes());
  give_back();
  std::vector<Ref<Storage>> blocks;
  blocks.reserve(sizes.size());
  for (const std::size_t bytes : sizes) blocks.push_back(PooledStorage::create(bytes, stream_));
}

void Allocations::give_back() noexcept {
  for (const auto& [storage, is_owned] : all_) {
    if (storage == nullptr) continue;
    if (is_owned) {
      storage->release();
    } else {
      static_cast<PooledStorage*>(storage)->deallocate();
    }
  }
  all_.clear();
}

Ref<Storage> Allocations::keep(Storage* storage) noexcept {
  while (all_[last_kept_].storage != storage) last_kept_ = (last_kept_ + 1) % all_.size();
  all_[last_kept_].storage = nullptr;
  return all_[last_kept_].is_owned ? Ref<Storage>::adopt(storage) : Ref<Storage>();
}

}  // namespace cutwater::detail
