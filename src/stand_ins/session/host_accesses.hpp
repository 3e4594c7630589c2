#pragma once

// Sees the host touch memory that it should not, by the page faults that this causes.
//
// Device memory has addresses at which the host finds nothing. Under `check`, managed memory is mapped twice:
// kernels use one mapping, and the program's own is closed while a kernel that was given it may be running.
// The first touch opens it again. None of this needs the session's lock.

#include "stand_ins/session/session.hpp"

namespace cutwater::stand_in {

/// Call before giving out device memory.
void watch_host_accesses();

Address allocate_watched(std::size_t bytes);
void free_watched(Address address);

/// Closes the watched allocations that these parameters of a kernel point into.
void close_to_host(std::span<const std::byte> parameters);
void open_all_to_host();

}  // namespace cutwater::stand_in
