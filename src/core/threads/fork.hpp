#pragma once

#include <atomic>
#include <mutex>

// A forked child has only the thread that forked, so whatever another thread was in the middle of would stay
// that way for ever. A fork therefore waits for, in this order: each ForkGuard, the stages `work` and
// `devices`, each ForkSafeLock, and the stage `last`.

namespace cutwater {

namespace detail {
extern std::atomic<unsigned> forks_survived;
}

/// A number that is higher in a forked child than in its parent. Threads and the driver do not survive a
/// fork, so what depends on them remembers the generation that made it.
inline unsigned fork_generation() noexcept { return detail::forks_survived.load(std::memory_order_relaxed); }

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

  ForkHandlers(Stage when, void (*run_before)(), void (*run_in_parent)(), void (*run_in_child)()) noexcept;
  ForkHandlers(const ForkHandlers&) = delete;
  ForkHandlers& operator=(const ForkHandlers&) = delete;

  Stage stage;
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
  const ForkHandlers* next;
};

}  // namespace cutwater
