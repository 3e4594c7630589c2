#pragma once

#include <exception>

namespace cutwater {

/// Runs `action` where nothing may be thrown, as in a destructor, and says whether it succeeded. It is for
/// failures that last, so that a later call meets them again and reports them.
template <class Action>
bool best_effort(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace cutwater
