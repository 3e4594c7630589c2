#pragma once

namespace cutwater {

/// How many cores this process may run on.
int usable_cores() noexcept;

/// Runs `before` ahead of every fork, and then one of the others in each process.
void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace cutwater
