#pragma once

#include <thread>

namespace cutwater {

/// Keeps `exit` from running static destructors while it exists. A thread holds one while it runs code, such
/// as NVRTC's, that would crash if its globals were destroyed under it.
class ExitGuard {
 public:
  /// Once another thread has begun to exit, this waits for the process to end. If that takes seconds, the
  /// exit must be waiting for this thread, and it throws Error. One inside another does neither. A library
  /// makes most of its globals in its first use, which takes more care.
  explicit ExitGuard(bool is_first_use = false);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

 private:
  std::jthread renewer_;
};

/// Whether the program has begun to exit. From then on, dropping an object waits for nothing.
bool is_exiting() noexcept;

/// For a language that drops its objects before it calls `exit`.
void announce_exit() noexcept;

/// If another thread is in `exit`, gives it a few seconds to end the process.
void yield_to_exit() noexcept;

}  // namespace cutwater
