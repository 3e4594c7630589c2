#pragma once

#include <cstddef>

namespace cutwater {

/// Fresh memory straight from the system, in huge pages where it has them. Null if there is none to be had.
std::byte* map_pages(std::size_t bytes) noexcept;
void unmap_pages(std::byte* pages, std::size_t bytes) noexcept;

/// How much memory the host has.
std::size_t physical_memory() noexcept;

}  // namespace cutwater
