#pragma once

#include <chrono>

namespace cutwater::detail {

/// How long an exit waits for queued work, in all, since that may be behind an endless kernel.
inline constexpr std::chrono::seconds patience_at_exit{2};

/// Waits a while for each device's queued work. It prints the faults and bad indices that no call has raised,
/// and how many callbacks are left that will never run. A language that drops its objects before it calls
/// `exit` calls this first, with `checks_indices`, which also enqueues the pending work that has indices to
/// check.
void wait_before_exit(bool checks_indices) noexcept;

/// Has `exit` call it. Handlers run latest first, so call this once a driver has added its own.
void wait_at_exit();

}  // namespace cutwater::detail
