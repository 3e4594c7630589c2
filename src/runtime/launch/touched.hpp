#pragma once

#include <span>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/storage.hpp"

// The CPU device can stop work halfway, and then poisons what that was to write. These tell it what that is,
// and ask it before the host reads.

namespace cutwater::detail {

using TouchedList = SmallVector<backend::Touched, 8>;

TouchedList list_touched(std::span<const StorageAccess> accesses);

void launch_with_touched(backend::Stream& stream, backend::Launch launch,
                         std::span<const StorageAccess> accesses);

inline void enqueue_launch(StreamState& stream, const backend::Launch& launch,
                           std::span<const StorageAccess> accesses) {
  if (stream.device().kind() == DeviceKind::cpu)
    return launch_with_touched(stream.backend(), launch, accesses);
  stream.backend().launch(launch);
}

/// Throws what stopped the work that was to write the storage, if any did. That work has ended.
void require_unpoisoned(const Storage& storage);

}  // namespace cutwater::detail
