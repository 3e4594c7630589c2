#include "runtime/capture/recording.hpp"

#include <algorithm>
#include <array>

#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

Recording::Recording(StreamState& origin, Owner owner)
    : device_(origin.device()), origin_(origin), owner_(owner) {
  device_.recordings.push_back(this);
}

Recording::~Recording() {
  const std::lock_guard lock(device_.lock);
  std::erase(device_.recordings, this);
  if (is_foreign()) {
    for (const StorageAccess& access : accesses_) --access.storage->exposures;
  }
  named_.clear();
  replay_key = {};
}

void Recording::name(std::span<const StorageAccess> accesses) {
  for (const auto& [storage, writes] : accesses) add(*storage, writes);
}

void Recording::add(Storage& storage, bool writes) {
  // Someone else's replay waits for none of our streams, so their work must have ended before it can begin.
  if (is_foreign() && !storage.history->ended()) {
    device_.lock.postpone([&device = device_, history = *storage.history] { history.poll(device); });
  }
  if (const auto known = named_.find(&storage); known != named_.end()) {
    accesses_[known->second.position].writes |= writes;
    return;
  }
  named_.emplace(&storage, Named{storage.share(), accesses_.size()});
  storage.is_anchored = true;
  accesses_.push_back({&storage, writes});
  if (is_foreign()) ++storage.exposures;
  if (is_lent(storage)) scratch_.at(storage.history).is_named = true;
}

Block* Recording::lend(std::size_t bytes, StreamState& recorder) {
  for (const auto& [history, scratch] : scratch_) {
    if (is_foreign() && scratch.is_named) continue;  // We do not know what else its graph does, or when.
    // The same size keeps the extent that the CPU device checks against right for each borrower.
    if (scratch.block->sharers != 0 || scratch.storage->bytes() != bytes) continue;
    ++scratch.block->sharers;
    return scratch.block;
  }
  return lend_new(bytes, recorder);
}

Block* Recording::lend_new(std::size_t bytes, StreamState& recorder) {
  Block* block = device_.pool.try_take(bytes, recorder);
  if (block == nullptr) return nullptr;
  const Ref<Storage> owner = PooledStorage::adopt(device_, *block, bytes);
  add(*owner, true);
  scratch_.emplace(&block->history, Scratch{owner.get(), block});
  ++block->sharers;
  return block;
}

bool Recording::is_lent(const Storage& storage) const {
  const auto found = scratch_.find(storage.history);
  return found != scratch_.end() && found->second.storage != &storage;
}

void Recording::forget_dropped() {
  if (is_foreign()) return;
  for (std::size_t position = accesses_.size(); position-- != 0;) {
    const Storage* storage = accesses_[position].storage;
    if (storage->references() != 1 || !is_lent(*storage)) continue;
    accesses_[position] = accesses_.back();
    named_.at(accesses_[position].storage).position = position;
    accesses_.pop_back();
    named_.erase(storage);
  }
}

backend::Address Recording::counters(std::size_t bytes, backend::Stream& recorder) {
  if (counters_ != 0) return counters_;
  backend::Device& source = device_.backend();
  const backend::Address address = source.allocate(bytes);
  source.set_extent(address, bytes);
  add(*ForeignStorage::create(device_, {address, bytes}, {}, [&source, address] { source.free(address); }),
      true);
  recorder.fill(address, std::array<std::byte, 1>{}, bytes);
  return counters_ = address;
}

void Recording::mark_results() noexcept {
  forget_dropped();
  for (const auto& [storage, writes] : accesses_) {
    if (writes && is_lent(*storage)) storage->awaits_replay = true;
  }
}

}  // namespace cutwater::detail
