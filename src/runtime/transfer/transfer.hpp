#pragma once

#include <cstddef>
#include <span>

#include "cutwater/memory.hpp"
#include "runtime/operation.hpp"

// Moves bytes to and from a range of a storage, which the caller has checked. Unless it passes an Operation,
// the caller does not hold the device's lock.

namespace cutwater::detail {

/// Takes the values that `source` has now.
void upload(StreamState& stream, Storage& storage, std::size_t offset, std::span<const std::byte> source);

/// Each waits for the values, and throws KernelFault if the work before them faulted.
void download(StreamState& stream, Storage& storage, std::size_t offset, std::span<std::byte> target);
HostMemory download(StreamState& stream, Storage& storage, std::size_t offset, std::size_t bytes);

struct Place {
  Storage& storage;
  std::size_t offset;
};

/// Copies between ranges of one device that do not overlap.
void copy_apart(const Operation& operation, Place target, Place source, std::size_t bytes);

/// Copies between the device memory of two devices of one kind. It does not wait.
void copy_from_peer(StreamState& stream, Place target, StreamState& peer, Place source, std::size_t bytes);

}  // namespace cutwater::detail
