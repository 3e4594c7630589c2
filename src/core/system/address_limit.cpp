#include "core/system/address_limit.hpp"

#include <atomic>
#include <exception>

#include "core/system/host_pages.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

/// Enough for a few threads' stacks, and the small allocations of an error and an exit.
constexpr std::size_t reserve_bytes = std::size_t{32} << 20;

std::atomic<std::byte*> address_reserve{nullptr};

}  // namespace

void allocate_thread_variables() noexcept {
  [[maybe_unused]] thread_local const volatile int exceptions = std::uncaught_exceptions();
}

bool hold_address_reserve() noexcept {
  allocate_thread_variables();
  if (address_reserve != nullptr) return true;
  std::byte* pages = reserve_pages(reserve_bytes);
  std::byte* none = nullptr;
  if (pages != nullptr && !address_reserve.compare_exchange_strong(none, pages))
    unmap_pages(pages, reserve_bytes);
  return pages != nullptr;
}

void release_address_reserve() noexcept {
  if (std::byte* pages = address_reserve.exchange(nullptr)) unmap_pages(pages, reserve_bytes);
}

void require_addresses(std::size_t bytes, const std::string& purpose) {
  if (addresses_left().value_or(bytes) >= bytes) return;
  throw OutOfMemoryError(cat("There is no room to ", purpose, ". ", explain_host_shortage()));
}

}  // namespace cutwater
