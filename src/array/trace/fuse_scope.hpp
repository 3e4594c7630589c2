#pragma once

#include "cutwater/array.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// Whether this thread is in a FuseScope, whose end will then evaluate the storage's readers.
bool defer_exposed(Storage& storage);

inline bool share_addresses(const Storage& a, const Storage& b) noexcept {
  return &a.device() == &b.device() && a.address < b.address + b.bytes() && b.address < a.address + a.bytes();
}

/// Evaluates what this thread's FuseScope has deferred on other storages that share addresses with `storage`.
void settle_aliases(const Storage& storage);

/// The expression that `make` builds, whose steps are not stored even where it reads exposed memory.
template <class Make>
Array fused(const Make& make) {
  FuseScope scope;
  Array result = make();
  scope.end();
  return result;
}

}  // namespace cutwater::detail
