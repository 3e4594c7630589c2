#pragma once

#include <cstddef>

namespace cutwater {

/// Copies between ranges that do not overlap. A large copy is shared with a few threads, which start when
/// first needed, and passes by the caches.
void parallel_copy(std::byte* target, const std::byte* source, std::size_t bytes) noexcept;

}  // namespace cutwater
