#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/system/address_limit.hpp"
#include "core/system/host_pages.hpp"
#include "core/text.hpp"

namespace cutwater {
namespace {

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

std::byte* map_pages(std::size_t bytes) noexcept {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(pages);
}

void unmap_pages(std::byte* pages, std::size_t bytes) noexcept { munmap(pages, bytes); }

std::byte* reserve_pages(std::size_t bytes, std::size_t /*margin*/) noexcept {
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte*>(pages);
}

void prefer_huge_pages(std::byte* pages, std::size_t bytes) noexcept { madvise(pages, bytes, MADV_HUGEPAGE); }

void avoid_huge_pages(std::byte* pages, std::size_t bytes) noexcept {
  madvise(pages, bytes, MADV_NOHUGEPAGE);
}

void discard_pages(std::byte* pages, std::size_t bytes) noexcept { madvise(pages, bytes, MADV_DONTNEED); }

std::size_t physical_memory() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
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

}  // namespace cutwater
