#include "runtime/device/device_lock.hpp"

#include <exception>

#include "core/best_effort.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace cutwater::detail {
namespace {

using Action = std::function<void()>;

constexpr int deepest_release = 8;

thread_local int release_depth = 0;
thread_local std::vector<Action>* overflowed_releases = nullptr;  // The outermost release has the list.

void run_and_destroy(Action&& given) noexcept {
  const Action action = std::move(given);
  try {
    action();
  } catch (const std::exception& error) {
    best_effort([&] { log_line(cat("a release callback failed: ", error.what())); });
  }
}

void run_release(Action& release) noexcept {
  if (release_depth >= deepest_release &&
      best_effort([&] { overflowed_releases->push_back(std::move(release)); }))
    return;
  std::vector<Action> overflowed;
  if (release_depth++ == 0) overflowed_releases = &overflowed;
  run_and_destroy(std::move(release));
  while (!overflowed.empty()) {
    for (Action& next : std::exchange(overflowed, {})) run_and_destroy(std::move(next));
  }
  if (--release_depth == 0) overflowed_releases = nullptr;
}

}  // namespace

void DeviceLock::unlock_and_run_postponed() noexcept {
  auto actions = std::exchange(postponed_, {});
  mutex_.unlock();
  for (auto& [action, is_release] : actions)
    is_release ? run_release(action) : run_and_destroy(std::move(action));
}

}  // namespace cutwater::detail
