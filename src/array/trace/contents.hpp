#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "array/trace/node.hpp"

namespace cutwater::detail {

/// Some bytes of device memory, as of one write. What the host has learnt of them holds for as long as this
/// stays equal.
struct Contents {
  /// Empty if the storage is pending, if a bad index may be behind it, or if somebody else has its address
  /// and could write unseen. It needs the device's lock.
  static std::optional<Contents> of(const Storage& storage, std::size_t offset, std::size_t bytes) {
    if (is_pending(storage) || storage.is_anchored || storage.taint || storage.awaits_replay ||
        storage.history == nullptr || dynamic_cast<const PooledStorage*>(&storage) == nullptr)
      return std::nullopt;
    const Use write = storage.history->last_write();
    if (write.stream == nullptr) return std::nullopt;
    return Contents{storage.address + offset, bytes, write.stream, write.ticket};
  }

  friend bool operator==(const Contents&, const Contents&) = default;

  backend::Address address = 0;
  std::size_t bytes = 0;
  const StreamState* stream = nullptr;
  std::uint64_t ticket = 0;
};

}  // namespace cutwater::detail
