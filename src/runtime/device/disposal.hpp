#pragma once

#include <functional>
#include <mutex>

#include "core/best_effort.hpp"
#include "runtime/device/device_lock.hpp"
#include "runtime/stream/callbacks.hpp"

// A destructor must not wait for a device's lock while a callback is pending: it may be running in the
// callback, or hold the lock of the callback's language. Nor may it hold up an exit.

namespace cutwater::detail {

/// Waits for the lock and takes it, unless a destructor may not.
bool lock_to_dispose(DeviceLock& lock) noexcept;

/// Has another thread run `action` under the lock.
void dispose_elsewhere(DeviceLock& lock, std::function<void()> action);

/// Runs the end of an object that nothing names any more, under its device's lock: now, or else soon.
template <class Action>
[[gnu::always_inline]] inline void dispose_under(DeviceLock& lock, const Action& action) noexcept {
  if (!lock.try_lock() && !lock_to_dispose(lock)) [[unlikely]] {
    best_effort([&] { dispose_elsewhere(lock, action); });
    return;
  }
  const std::lock_guard guard(lock, std::adopt_lock);
  action();
}

/// The same for an end that calls the driver, which a callback's thread may not.
template <class Action>
void dispose_in_driver(DeviceLock& lock, const Action& action) noexcept {
  if (!is_in_callback()) return dispose_under(lock, action);
  best_effort([&] { dispose_elsewhere(lock, action); });
}

/// How a language runs `work` without its own lock, if this thread has that. No call of its binding surrounds
/// a destructor, so there is no BlockingListener to tell.
using WithoutLanguageLock = void (*)(const std::function<void()>& work);
void set_language_unlocker(WithoutLanguageLock unlocker) noexcept;

/// For an end that another library counts on once the destructor returns. Only a callback leaves it for
/// later.
void dispose_at_once(DeviceLock& lock, const std::function<void()>& action);

}  // namespace cutwater::detail
