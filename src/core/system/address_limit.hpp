#pragma once

// A process can run out of addresses while the host has memory to spare, as under `ulimit -v`. Every small
// allocation then fails too, in code that cannot report it. So whoever maps large pieces first holds a
// reserve, which is given up to get the program through the error.

#include <cstddef>
#include <optional>
#include <string>

namespace cutwater {

/// A thread's variables are allocated at their first use, and those of exceptions at its first throw. The
/// process aborts if that fails, so call this while there is room.
void allocate_thread_variables() noexcept;

/// Says whether the reserve is now held.
bool hold_address_reserve() noexcept;
void release_address_reserve() noexcept;

/// How many more bytes the process may map, where it has a limit.
std::optional<std::size_t> addresses_left() noexcept;

/// Sentences on why the system refused memory, and what to do. It releases the reserve.
std::string explain_host_shortage();

/// Throws OutOfMemoryError if the process has a limit, and less than `bytes` of it is left for `purpose`.
void require_addresses(std::size_t bytes, const std::string& purpose);

}  // namespace cutwater
