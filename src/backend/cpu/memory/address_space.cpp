#include "backend/cpu/memory/address_space.hpp"

#include <algorithm>
#include <utility>

#include "backend/cpu/memory/poison.hpp"
#include "core/best_effort.hpp"
#include "core/settings.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u64 least_heap_block = 128;

/// Linux maps memory near the top of a process's addresses, so it leaves those without this bit unused.
constexpr Address hiding_bit = Address{1} << 46;

constexpr std::size_t most_retired = 1024;
constexpr u64 most_retired_bytes = u64{1} << 31;

}  // namespace

Extent AddressSpace::Allocation::at(Address address, Epoch epoch) const {
  auto state = states.upper_bound(epoch);
  if (state != states.begin()) --state;
  const State& then = state->second;
  return {address,
          then.bytes,
          epoch >= then.freed_at,
          use,
          name,
          then.written,
          true,
          then.is_lent || use == Use::pinned,
          then.since,
          shift};
}

std::shared_ptr<Written> AddressSpace::track(u64 bytes) noexcept {
  try {
    if (const unsigned version = settings_version(); settings_seen_ != version) {
      checking_ = settings().check;
      settings_seen_ = version;
    }
    return checking_ ? std::make_shared<Written>(bytes) : nullptr;
  } catch (const std::exception&) {
    return nullptr;  // The next launch reports a bad setting.
  }
}

Address AddressSpace::allocate(u64 bytes, Use use, std::string name, u64 alignment) {
  const ForkSafeLock lock(mutex_);
  if (bytes > total_bytes_ - allocated_bytes_) return 0;
  if (use == Use::heap && heap_bytes_ + std::max(bytes, least_heap_block) > heap_limit_) return 0;
  // What can throw comes before the addresses are taken.
  Allocations staged;
  Allocation& allocation = staged[0] = {bytes, use, std::move(name)};
  allocation.states[0] = {
      bytes, use == Use::buffer || use == Use::heap || use == Use::hidden ? track(bytes) : nullptr};
  Address address = slabs_.take(bytes, alignment);
  if (address == 0) {
    while (release_oldest_retired()) {
    }
    address = slabs_.take(bytes, alignment);
    if (address == 0) return 0;
  }
  if (use == Use::hidden) {
    allocation.shift = address - (address ^ hiding_bit);
    address ^= hiding_bit;
  }
  auto node = staged.extract(staged.begin());
  node.key() = address;
  allocations_.insert(std::move(node));
  allocated_bytes_ += bytes;
  if (use == Use::heap) heap_bytes_ += std::max(bytes, least_heap_block);
  return address;
}

void AddressSpace::retire(Allocations::iterator allocation) noexcept {
  auto& [address, freed] = *allocation;
  freed.states.erase(freed.states.begin(), std::prev(freed.states.end()));
  State& last = freed.states.begin()->second;
  last = {last.bytes, nullptr, 0};
  slabs_.discard(address + freed.shift);
  forget_poison(address);
  allocated_bytes_ -= freed.capacity;
  // With no memory to note it in, it keeps its addresses for good.
  if (best_effort([&] { retired_.emplace_back(allocation->first, ++epoch_); }))
    retired_bytes_ += freed.capacity;
  while ((retired_.size() > most_retired || retired_bytes_ > most_retired_bytes) &&
         release_oldest_retired()) {
  }
}

bool AddressSpace::release_oldest_retired() noexcept {
  // A kernel that started before the free may still hold a pointer that has passed its check.
  if (retired_.empty() || retired_.front().second > oldest_pinned()) return false;
  const auto oldest = allocations_.find(retired_.front().first);
  slabs_.release(oldest->first + oldest->second.shift);
  retired_bytes_ -= oldest->second.capacity;
  allocations_.erase(oldest);
  retired_.pop_front();
  return true;
}

void AddressSpace::free(Address address) noexcept {
  const ForkSafeLock lock(mutex_);
  if (const auto found = allocations_.find(address); found != allocations_.end()) retire(found);
}

bool AddressSpace::free_from_heap(Address address) {
  const ForkSafeLock lock(mutex_);
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || found->second.use != Use::heap || found->second.at(address, 0).freed)
    return false;
  heap_bytes_ -= std::max(found->second.capacity, least_heap_block);
  ++heap_version_;
  retire(found);
  return true;
}

u64 AddressSpace::free_bytes() const {
  const ForkSafeLock lock(mutex_);
  return total_bytes_ - allocated_bytes_;
}

void AddressSpace::set_extent(Address address, u64 bytes) noexcept {
  const ForkSafeLock lock(mutex_);
  const auto found = allocations_.find(address);
  if (found == allocations_.end()) return;
  auto& states = found->second.states;
  bytes = std::min(bytes, found->second.capacity);
  State& latest = states.rbegin()->second;
  ++epoch_;
  if (bytes == 0) {
    latest.freed_at = std::min(latest.freed_at, epoch_);
    if (pins_.empty()) latest.written = nullptr;
  } else if (pins_.empty()) {
    latest = {bytes, track(bytes), never, epoch_};
  } else if (!best_effort([&] {
               states.emplace_hint(states.end(), epoch_, State{bytes, track(bytes), never, epoch_});
             })) {
    latest = {std::max(bytes, latest.bytes), nullptr, never,
              epoch_};  // One state must then serve old work and new.
  }
  while (states.size() > 1 && std::next(states.begin())->first <= oldest_pinned())
    states.erase(states.begin());
}

void AddressSpace::attach(Region region, std::byte* mirror) {
  const ForkSafeLock lock(mutex_);
  if (mirror != nullptr) mirrors_[region.address] = reinterpret_cast<Address>(mirror) - region.address;
  attached_.add(region);
  auto owner = allocations_.upper_bound(region.address);
  if (owner == allocations_.begin()) return;
  --owner;
  State& state = owner->second.states.rbegin()->second;
  if (!holds({owner->first, state.bytes}, region)) return;
  state.is_lent = true;
  if (state.written) state.written->give_up();
}

void AddressSpace::detach(Region region) noexcept {
  const ForkSafeLock lock(mutex_);
  attached_.remove(region);
  mirrors_.erase(region.address);
}

Epoch AddressSpace::pin() {
  const ForkSafeLock lock(mutex_);
  ++pins_[epoch_];
  return epoch_;
}

void AddressSpace::unpin(Epoch epoch) {
  const ForkSafeLock lock(mutex_);
  if (const auto found = pins_.find(epoch); --found->second == 0) pins_.erase(found);
}

std::optional<Extent> AddressSpace::find(Region region, Epoch epoch) const {
  const ForkSafeLock lock(mutex_);
  if (auto own = allocations_.upper_bound(region.address); own != allocations_.begin()) {
    --own;
    Extent extent = own->second.at(own->first, epoch);
    if (!extent.freed && holds({extent.address, extent.bytes}, region)) return extent;
  }
  const std::optional<Region> other = attached_.find(region);
  if (!other) return std::nullopt;
  const auto mirror = mirrors_.find(other->address);
  return Extent{.address = other->address,
                .bytes = other->bytes,
                .shift = mirror != mirrors_.end() ? mirror->second : 0};
}

std::optional<Extent> AddressSpace::nearest(Address address, Epoch epoch) const {
  const ForkSafeLock lock(mutex_);
  std::optional<Extent> best;
  u64 least = u64{1} << 36;
  const auto consider = [&](Extent extent) {
    const u64 distance = address < extent.address
                             ? extent.address - address
                             : address - std::min(address, extent.address + extent.bytes);
    if (distance >= least) return;
    least = distance;
    best = std::move(extent);
  };
  attached_.for_each([&](Region region) { consider({region.address, region.bytes}); });
  const auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin()) consider(std::prev(after)->second.at(std::prev(after)->first, epoch));
  if (after != allocations_.end()) consider(after->second.at(after->first, epoch));
  return best;
}

}  // namespace cutwater::backend::cpu
