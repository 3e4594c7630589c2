#include "backend/cpu/memory/poison.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "core/threads/fork.hpp"

namespace cutwater::backend::cpu {
namespace {

struct PoisonedMemory {
  std::mutex mutex;
  std::map<Address, std::shared_ptr<Poison>> by_start;
};

PoisonedMemory& poisoned_memory() {
  static auto* const instance = new PoisonedMemory;  // Never destroyed: threads may outlive main.
  return *instance;
}

std::atomic<std::size_t> poisoned_count{0};

std::shared_ptr<Poison> find_poison(Address address, std::optional<Epoch> since) {
  if (!any_poison()) return nullptr;
  auto& [mutex, by_start] = poisoned_memory();
  const ForkSafeLock lock(mutex);
  auto found = by_start.upper_bound(address);
  if (found == by_start.begin()) return nullptr;
  const Poison& poison = *(--found)->second;
  if (!holds(poison.region, {address, 1})) return nullptr;
  if (since.value_or(poison.since) == poison.since && !poison.is_cleared()) return found->second;
  by_start.erase(found);
  poisoned_count = by_start.size();
  return nullptr;
}

}  // namespace

bool any_poison() noexcept { return poisoned_count.load(std::memory_order_relaxed) != 0; }

std::shared_ptr<Poison> poison_in(const Extent& extent) {
  return extent.is_ours ? find_poison(extent.address, extent.since) : nullptr;
}

std::shared_ptr<Poison> poison_at(Address address) { return find_poison(address, {}); }

bool poison(std::span<const Extent> targets, const std::exception_ptr& cause, bool are_intact) {
  auto& [mutex, by_start] = poisoned_memory();
  const ForkSafeLock lock(mutex);
  bool is_enough = true;
  for (const Extent& target : targets) {
    is_enough = is_enough && target.is_ours && !target.host_sees;
    if (!target.is_ours) continue;
    std::shared_ptr<Poison>& known = by_start[target.address];
    const bool was_spoiled =
        known && known->since == target.since && !known->is_intact && !known->is_cleared();
    known = std::make_shared<Poison>(target, cause, are_intact && !was_spoiled);
    poisoned_count = by_start.size();
  }
  return is_enough;
}

void forget_poison(Address address) noexcept {
  if (!any_poison()) return;
  auto& [mutex, by_start] = poisoned_memory();
  const ForkSafeLock lock(mutex);
  by_start.erase(address);
  poisoned_count = by_start.size();
}

}  // namespace cutwater::backend::cpu
