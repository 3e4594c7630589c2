#pragma once

#include <functional>

namespace cutwater {

/// Runs `work` to its end on a stack of 256 MB, however small the caller's is. `work` must not throw.
void run_on_deep_stack(std::function<void()> work);

}  // namespace cutwater
