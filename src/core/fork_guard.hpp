#pragma once

#include <mutex>

// A forked child has only the thread that forked, so whatever another thread was in the middle of would stay
// that way for ever. A fork therefore waits for, in this order: each ForkGuard, the stages `work` and
// `devices`, each ForkSafeLock, and the stage `last`.

namespace cutwater {

/// Holds up a fork while it exists. It is for long work, such as a compile, under no device's lock.
class ForkGuard {
 public:
  /// Throws Error in the child of a fork that gave up waiting for one.
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

/// A `lock_guard` that holds up a fork too. Hold it briefly, and take no device's lock under it.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex);
  ForkSafeLock(const ForkSafeLock&) = delete;
  ForkSafeLock& operator=(const ForkSafeLock&) = delete;
  ~ForkSafeLock();

 private:
  std::mutex& mutex_;
};

/// Runs `before` ahead of every fork, and then one of the others in each process. Define it at namespace
/// scope.
struct ForkHandlers {
  enum class Stage { work, devices, last };

  ForkHandlers(Stage when, void (*ahead)(), void (*parents)(), void (*childs)()) noexcept;
  ForkHandlers(const ForkHandlers&) = delete;
  ForkHandlers& operator=(const ForkHandlers&) = delete;

  Stage stage;
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
  const ForkHandlers* next;
};

}  // namespace cutwater
