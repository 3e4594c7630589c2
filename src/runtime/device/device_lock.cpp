#include "runtime/device/device_lock.hpp"

#include <exception>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"

namespace cutwater::detail {

void DeviceLock::unlock_and_run_postponed() noexcept {
  const auto actions = std::exchange(postponed_, {});
  mutex_.unlock();
  for (const auto& action : actions) {
    try {
      action();
    } catch (const std::exception& error) {
      log_line(cat("a release callback failed: ", error.what()));
    }
  }
}

}  // namespace cutwater::detail
