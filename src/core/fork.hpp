#pragma once

#include <atomic>

namespace cutwater {

namespace detail {
extern std::atomic<unsigned> forks_survived;
}

/// A number that is higher in a forked child than in its parent. Threads and the driver do not survive a
/// fork, so what depends on them remembers the generation that made it.
inline unsigned fork_generation() noexcept { return detail::forks_survived.load(std::memory_order_relaxed); }

}  // namespace cutwater
