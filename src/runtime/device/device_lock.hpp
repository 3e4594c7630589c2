#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/threads/blocking.hpp"

namespace cutwater::detail {

/// Guards one device's bookkeeping: histories, pool, streams and deferred work. It is recursive, since
/// dropping a handle takes it. It is never held while compiling, waiting, or running a user's code.
class DeviceLock {
 public:
  void lock() {
    const std::thread::id self = std::this_thread::get_id();
    if (owner_.load(std::memory_order_relaxed) != self) {
      if (!mutex_.try_lock()) {
        about_to_block();
        mutex_.lock();
      }
      owner_.store(self, std::memory_order_relaxed);
    }
    ++depth_;
  }

  bool try_lock() noexcept {
    const std::thread::id self = std::this_thread::get_id();
    if (owner_.load(std::memory_order_relaxed) != self) {
      if (!mutex_.try_lock()) return false;
      owner_.store(self, std::memory_order_relaxed);
    }
    ++depth_;
    return true;
  }

  void unlock() noexcept {
    if (--depth_ != 0) return;
    owner_.store({}, std::memory_order_relaxed);
    if (postponed_.empty()) {
      mutex_.unlock();
    } else {
      unlock_and_run_postponed();
    }
  }

  /// Runs `action`, and destroys it, once this thread has let go of the lock. If this throws, the caller
  /// still has it.
  void postpone(std::function<void()>&& action) { postponed_.emplace_back(std::move(action), false); }

  /// The same for an action that gives memory back to its owner. That owner may have borrowed it from us in
  /// turn, to any depth, so releases that nest too deeply wait for the outermost to return.
  void postpone_release(std::function<void()>&& release) {
    postponed_.emplace_back(std::move(release), true);
  }

 private:
  friend class Unlocked;
  void unlock_and_run_postponed() noexcept;

  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
  int depth_ = 0;
  std::vector<std::pair<std::function<void()>, bool>> postponed_;  // Each, and whether it is a release.
};

/// Lets go of a held lock, however deeply it is held, for a wait or a compile. Anything that the lock
/// guards may have changed afterwards.
class Unlocked {
 public:
  explicit Unlocked(DeviceLock& lock) : lock_(lock), depth_(lock.depth_) {
    lock.depth_ = 1;
    lock.unlock();
    about_to_block();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    lock_.lock();
    lock_.depth_ = depth_;
  }

 private:
  DeviceLock& lock_;
  int depth_;
};

}  // namespace cutwater::detail
