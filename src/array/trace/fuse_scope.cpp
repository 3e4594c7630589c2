#include "array/trace/fuse_scope.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "core/best_effort.hpp"
#include "cutwater/array.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater {

using detail::Ref;
using detail::Storage;

namespace {

using Storages = std::vector<Ref<Storage>>;

// Both are trivial to destroy, so that a scope may end during a thread's exit.
thread_local int open_scopes = 0;
thread_local Storages* deferred_on = nullptr;

void settle_readers(Storage& storage) {
  const std::lock_guard lock(storage.device().lock);
  while (storage.version != nullptr && !storage.device().deferral->settle(storage, true)) {
  }
}

}  // namespace

bool detail::defer_exposed(Storage& storage) {
  if (open_scopes == 0) return false;
  if (deferred_on == nullptr) deferred_on = new Storages;
  if (std::ranges::find(*deferred_on, &storage, &Ref<Storage>::get) == deferred_on->end()) {
    deferred_on->push_back(Ref<Storage>::share(&storage));
  }
  return true;
}

void detail::settle_aliases(const Storage& storage) {
  if (deferred_on == nullptr) return;
  const std::lock_guard lock(storage.device().lock);
  for (const Ref<Storage>& other : Storages(*deferred_on)) {
    if (other.get() != &storage && share_addresses(*other, storage)) settle_readers(*other);
  }
}

FuseScope::FuseScope() { ++open_scopes; }

FuseScope::~FuseScope() {
  best_effort([this] { end(); });
}

void FuseScope::end() {
  if (!std::exchange(open_, false) || open_scopes == 0) return;
  if (--open_scopes != 0) return;
  const std::unique_ptr<Storages> storages(std::exchange(deferred_on, nullptr));
  if (!storages) return;
  for (const Ref<Storage>& storage : *storages) settle_readers(*storage);
}

}  // namespace cutwater
