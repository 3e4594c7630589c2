#pragma once

#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// Whether this thread is in a FuseScope, whose end will then evaluate the storage's readers.
bool defer_exposed(Storage& storage);

/// Evaluates what this thread's FuseScope has deferred on other storages that share addresses with `storage`.
void settle_aliases(const Storage& storage);

}  // namespace cutwater::detail
