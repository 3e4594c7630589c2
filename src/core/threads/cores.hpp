#pragma once

namespace cutwater {

/// How many cores this process may run on.
int usable_cores() noexcept;

}  // namespace cutwater
