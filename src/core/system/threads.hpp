#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace cutwater {

/// How many cores this process may run on.
int usable_cores() noexcept;

/// Whether the process started with this thread. In a Windows DLL, which cannot tell, it is false.
bool is_main_thread() noexcept;

/// At exit, Windows ends all other threads wherever they are, and then runs each DLL's destructors. Nothing
/// may wait for a thread from then on.
bool other_threads_were_ended() noexcept;

/// Runs `work` to its end on a thread with a stack of that size. False if there is no such thread to be had.
bool try_on_new_thread(std::size_t stack_bytes, std::function<void()>& work);

/// For a loop that polls. On Windows, an ordinary sleep lasts until the clock's next tick, up to 16 ms away.
void sleep_briefly(std::chrono::microseconds time) noexcept;

}  // namespace cutwater
