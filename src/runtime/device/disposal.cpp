#include "runtime/device/disposal.hpp"

#include <atomic>
#include <deque>
#include <optional>
#include <thread>

#include "core/threads/exit_guard.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::detail {
namespace {

/// Has a thread for as long as it has work.
class Disposer {
 public:
  void add(DeviceLock& device_lock, std::function<void()> action) {
    const ForkSafeLock lock(mutex_);
    pending_.push_back({&device_lock, std::move(action)});
    if (served_in_ == fork_generation()) return;
    std::thread([this] { serve(); }).detach();
    served_in_ = fork_generation();
  }

 private:
  struct Task {
    DeviceLock* lock = nullptr;
    std::function<void()> action;
  };

  std::optional<Task> next() {
    const ForkSafeLock lock(mutex_);
    if (pending_.empty()) {
      served_in_.reset();
      return std::nullopt;
    }
    Task task = std::move(pending_.front());
    pending_.pop_front();
    return task;
  }

  void serve() {
    while (const std::optional<Task> task = next()) {
      const std::lock_guard guard(*task->lock);
      task->action();
    }
  }

  std::mutex mutex_;
  std::deque<Task> pending_;
  std::optional<unsigned> served_in_;  // The generation of the process that has the thread.
};

std::atomic<WithoutLanguageLock> language_unlocker = nullptr;

}  // namespace

bool lock_to_dispose(DeviceLock& lock) noexcept {
  if (callbacks_are_pending() || is_exiting()) return false;
  lock.lock();
  return true;
}

void dispose_elsewhere(DeviceLock& lock, std::function<void()> action) {
  static auto* const disposer = new Disposer;  // Never destroyed: its thread may outlive main.
  disposer->add(lock, std::move(action));
}

void set_language_unlocker(WithoutLanguageLock unlocker) noexcept { language_unlocker = unlocker; }

void dispose_at_once(DeviceLock& lock, const std::function<void()>& action) {
  if (is_in_callback()) return dispose_elsewhere(lock, action);
  const auto under_lock = [&] {
    const std::lock_guard guard(lock);
    action();
  };
  const WithoutLanguageLock unlocker = language_unlocker;
  if (unlocker != nullptr && callbacks_are_pending()) return unlocker(under_lock);
  under_lock();
}

}  // namespace cutwater::detail
