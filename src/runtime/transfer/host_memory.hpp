#pragma once

#include <cstddef>

#include "cutwater/memory.hpp"

namespace cutwater::detail {

/// Unset memory for a download's result. Large blocks are kept for reuse, up to a bound, since the system
/// takes longer to supply fresh pages than a GPU takes to fill them. Throws OutOfMemoryError.
///
/// It is not pinned: results live as long as users like, and a forked child must be able to read them.
HostMemory allocate_host(std::size_t bytes);

}  // namespace cutwater::detail
