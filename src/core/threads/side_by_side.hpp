#pragma once

#include <cstddef>
#include <functional>

namespace cutwater {

/// Calls `work` with each number below `count`, on as many threads as there are cores, the caller's among
/// them. It returns when all have ended, and then throws what the lowest number that failed threw.
void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace cutwater
