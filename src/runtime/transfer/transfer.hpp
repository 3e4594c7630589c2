#pragma once

#include <cstddef>
#include <span>

#include "cutwater/memory.hpp"
#include "runtime/memory/storage.hpp"

// Moves ordinary host memory to and from a range of a storage, which the caller has checked.
// The caller does not hold the device's lock.

namespace cutwater::detail {

/// Takes the values that `source` has now.
void upload(StreamState& stream, Storage& storage, std::size_t offset, std::span<const std::byte> source);

/// Each waits for the values, and throws KernelFault if the work before them faulted.
void download(StreamState& stream, Storage& storage, std::size_t offset, std::span<std::byte> target);
HostMemory download(StreamState& stream, Storage& storage, std::size_t offset, std::size_t bytes);

}  // namespace cutwater::detail
