#pragma once

#include <cstddef>

namespace cutwater {

/// Fresh memory straight from the system, in huge pages where it has them. Null if there is none to be had.
std::byte* map_pages(std::size_t bytes) noexcept;
void unmap_pages(std::byte* pages, std::size_t bytes) noexcept;

/// Zeroed pages that take no memory until they are touched, or null. `unmap_pages` gives them back. The
/// first and last `margin` bytes only keep other memory away, and must not be touched: Windows counts all
/// other pages against its limit, touched or not.
std::byte* reserve_pages(std::size_t bytes, std::size_t margin = 0) noexcept;
void prefer_huge_pages(std::byte* pages, std::size_t bytes) noexcept;
void avoid_huge_pages(std::byte* pages, std::size_t bytes) noexcept;

/// Gives back the memory behind pages, and keeps their addresses.
void discard_pages(std::byte* pages, std::size_t bytes) noexcept;

/// How much memory the host has.
std::size_t physical_memory() noexcept;

}  // namespace cutwater
