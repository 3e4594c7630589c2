#include "cutwater/memory_pool.hpp"

#include "cutwater/error.hpp"
#include "runtime/internals.hpp"

namespace cutwater {
namespace {

using detail::Pool;

/// A device's pool, with the lock held.
class LockedPool {
 public:
  explicit LockedPool(const Device& device)
      : device_(detail::Internals::state(device)), lock_(device_.enter()) {}

  Pool* operator->() const noexcept { return &device_.pool; }

 private:
  detail::DeviceState& device_;
  std::lock_guard<detail::DeviceLock> lock_;
};

}  // namespace

MemoryUsage MemoryPool::usage() const {
  const LockedPool pool(device_);
  return {pool->bytes_in_use(), pool->bytes_reserved(), pool->most_in_use,
          detail::Internals::state(device_).backend().free_memory()};
}

void MemoryPool::reset_peak() const {
  const LockedPool pool(device_);
  pool->most_in_use = pool->bytes_in_use();
}

std::optional<std::size_t> MemoryPool::limit() const {
  const std::size_t bytes = LockedPool(device_)->limit;
  return bytes != Pool::no_limit ? std::optional(bytes) : std::nullopt;
}

void MemoryPool::set_limit(std::optional<std::size_t> bytes) const {
  const LockedPool pool(device_);
  pool->limit = bytes.value_or(Pool::no_limit);
  pool->trim(pool->limit);
}

void MemoryPool::trim(std::size_t keep) const { LockedPool(device_)->trim(keep); }

void MemoryPool::set_allocator(std::optional<Allocator> allocator) const {
  if (allocator && (!allocator->allocate || !allocator->free)) {
    throw ValueError("An allocator needs both of its functions, `allocate` and `free`.");
  }
  // It takes the old one's place, which is then destroyed outside the lock.
  auto held = allocator ? std::make_shared<const Allocator>(std::move(*allocator)) : nullptr;
  const LockedPool pool(device_);
  pool->allocator.swap(held);
  pool->trim(0);
}

}  // namespace cutwater
