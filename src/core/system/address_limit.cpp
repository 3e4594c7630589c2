#include "core/system/address_limit.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <exception>

#include "core/system/host_pages.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

/// Enough for a few threads' stacks, and the small allocations of an error and an exit.
constexpr std::size_t reserve_bytes = std::size_t{32} << 20;

std::atomic<std::byte*> address_reserve{nullptr};

struct AddressLimit {
  const char* option;  // Of ulimit.
  std::size_t allowed;
  std::size_t taken;

  std::size_t left() const { return allowed - std::min(allowed, taken); }
};

/// In bytes, from the numbers in /proc/self/statm. It allocates nothing.
std::size_t mapped_bytes(int column) noexcept {
  std::array<char, 160> text{};
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const bool is_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  std::size_t pages = 0;
  char* next = text.data();
  for (int index = 0; is_read && index <= column; ++index) pages = std::strtoull(next, &next, 10);
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::optional<AddressLimit> tightest_limit() noexcept {
  std::optional<AddressLimit> tightest;
  const auto consider = [&](auto resource, const char* option, int column) {
    rlimit set{};
    if (getrlimit(resource, &set) != 0 || set.rlim_cur == RLIM_INFINITY) return;
    const AddressLimit limit{option, set.rlim_cur, mapped_bytes(column)};
    if (!tightest || limit.left() < tightest->left()) tightest = limit;
  };
  consider(RLIMIT_AS, "-v", 0);
  consider(RLIMIT_DATA, "-d", 5);
  return tightest;
}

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

std::optional<std::size_t> addresses_left() noexcept {
  const std::optional<AddressLimit> limit = tightest_limit();
  return limit ? std::optional(limit->left()) : std::nullopt;
}

std::string explain_host_shortage() {
  release_address_reserve();
  const std::optional<AddressLimit> limit = tightest_limit();
  if (!limit) {
    return "The system refused the process more memory or address space. Use less, or check "
           "vm.overcommit_memory and vm.max_map_count.";
  }
  return cat("The process's address space is limited to ", limit->allowed, " bytes (ulimit ", limit->option,
             "), and ", limit->taken, " are taken. Raise that limit, or use less.");
}

void require_addresses(std::size_t bytes, const std::string& purpose) {
  if (addresses_left().value_or(bytes) >= bytes) return;
  throw OutOfMemoryError(cat("There is no room to ", purpose, ". ", explain_host_shortage()));
}

}  // namespace cutwater
