#include "core/system/host_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace cutwater {

std::byte* map_pages(std::size_t bytes) noexcept {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(pages);
}

void unmap_pages(std::byte* pages, std::size_t bytes) noexcept { munmap(pages, bytes); }

std::byte* reserve_pages(std::size_t bytes) noexcept {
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

}  // namespace cutwater
