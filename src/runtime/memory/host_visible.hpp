#pragma once

#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// The last step before the host touches a storage whose own work has ended. On some systems the host may
/// touch managed memory only while the whole GPU is idle. It needs the device's lock, and may let go of it.
void admit_host(const Storage& storage);

}  // namespace cutwater::detail
