#pragma once

#include <functional>
#include <memory>

// A callback holds up its stream. A thread that finds that stream's queue full waits in the driver, with the
// device's lock. So neither the callback, nor a thread with the lock of the callback's language, may wait for
// the device's lock or for the driver.

namespace cutwater::detail {

/// Makes a task for a backend stream out of a user's callback, which must last while the task holds `token`.
std::function<void()> as_task(const std::function<void()>& callback, std::shared_ptr<void> token);

/// Whether such a task is queued or running.
bool callbacks_are_pending() noexcept;

/// How many have not begun. Note each once it is queued, and again if its language can no longer run it.
int unstarted_callbacks() noexcept;
void note_unstarted_callback() noexcept;

/// Whether this thread is running one.
bool is_in_callback() noexcept;

/// Throws ValueError if it is. Call it before taking a device's lock.
void refuse_in_callback();

/// As `refuse_in_callback`, and lets go of the language's lock if a pending task may need it.
void give_way_to_callbacks();

}  // namespace cutwater::detail
