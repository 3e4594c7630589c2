#include <algorithm>

#include "core/system/address_limit.hpp"
#include "core/system/host_pages.hpp"
#include "core/system/windows/win32.hpp"

// Windows never promises more memory than it has. Pages are *reserved*, which takes only addresses, and then
// *committed*, which counts against memory and the paging file, though it takes neither until they are
// touched.

namespace cutwater {

std::byte* map_pages(std::size_t bytes) noexcept { return reserve_pages(bytes); }

void unmap_pages(std::byte* pages, std::size_t /*bytes*/) noexcept { VirtualFree(pages, 0, MEM_RELEASE); }

std::byte* reserve_pages(std::size_t bytes, std::size_t margin) noexcept {
  auto* pages = static_cast<std::byte*>(VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_READWRITE));
  if (pages == nullptr) return nullptr;
  if (VirtualAlloc(pages + margin, bytes - 2 * margin, MEM_COMMIT, PAGE_READWRITE) != nullptr) return pages;
  unmap_pages(pages, bytes);
  return nullptr;
}

// Large pages need a privilege that users lack.
void prefer_huge_pages(std::byte* /*pages*/, std::size_t /*bytes*/) noexcept {}
void avoid_huge_pages(std::byte* /*pages*/, std::size_t /*bytes*/) noexcept {}

// The pages stay committed, so that touching them later cannot fail.
void discard_pages(std::byte* pages, std::size_t bytes) noexcept {
  MEMORY_BASIC_INFORMATION region;
  while (bytes != 0 && VirtualQuery(pages, &region, sizeof(region)) != 0) {
    const std::size_t size = std::min<std::size_t>(bytes, region.RegionSize);
    if (region.State == MEM_COMMIT) {
      VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE);
      VirtualUnlock(pages, size);  // For pages that are not locked, this takes them out of the working set.
    }
    pages += size;
    bytes -= size;
  }
}

std::size_t physical_memory() noexcept {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::optional<std::size_t> addresses_left() noexcept { return std::nullopt; }

std::string explain_host_shortage() {
  release_address_reserve();
  return "The system refused the process more memory. Use less, or make the paging file larger.";
}

}  // namespace cutwater
