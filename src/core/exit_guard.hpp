#pragma once

namespace cutwater {

/// Keeps `exit` from running static destructors while it exists. A thread holds one while it runs code, such
/// as NVRTC's, that would crash if its globals were destroyed under it.
class ExitGuard {
 public:
  /// Once another thread has begun to exit, this waits for the process to end. If that takes seconds, the
  /// exit must be waiting for this thread, and it throws Error.
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();
};

}  // namespace cutwater
