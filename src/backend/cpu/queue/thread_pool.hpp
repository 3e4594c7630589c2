#pragma once

#include <functional>

namespace cutwater::backend::cpu {

/// In addresses, for its stack and its first allocations.
inline constexpr std::size_t least_room_for_a_thread = std::size_t{16} << 20;

/// How many threads are worth running at once.
int core_count();

/// Runs `task` on a thread of the process's pool, which grows whenever all its threads are busy and shrinks
/// as they idle. Gives false if there is no thread to be had. The task must not throw.
bool try_in_background(std::function<void()> task);

/// For the child of a fork, where the threads are gone.
void forget_pool_threads();

}  // namespace cutwater::backend::cpu
