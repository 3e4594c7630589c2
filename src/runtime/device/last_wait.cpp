#include "runtime/device/last_wait.hpp"

#include <thread>

#include "core/best_effort.hpp"
#include "core/log.hpp"
#include "core/system/process.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/registry.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/stream/callbacks.hpp"

namespace cutwater::detail {
namespace {

using Clock = std::chrono::steady_clock;

template <class Condition>
bool holds_by(Clock::time_point deadline, const Condition& condition) {
  while (!condition()) {
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

/// Any other error has been raised before, as a lost GPU's has, or is not about the program's work.
template <class Action>
void print_failure_of(const Action& action) noexcept {
  const auto print = [](const Error& error) {
    log_line(cat("the program ended without waiting for work that failed. ", error.what()));
  };
  best_effort([&] {
    try {
      action();
    } catch (const KernelFault& fault) {
      print(fault);
    } catch (const IndexError& error) {
      print(error);
    }
  });
}

void wait_for_stream(StreamState& stream, Clock::time_point deadline) {
  const std::uint64_t last = stream.latest().ticket;
  const bool has_ended = holds_by(deadline, [&] {
    if (stream.reached(last)) return true;
    const Unlocked others_turn(stream.device().lock);
    return stream.unmarked_count() != 0;  // Only another library's work is behind such a stream.
  });
  // The CPU device tells of a fault only in a wait. Other threads may have enqueued more meanwhile.
  if (has_ended && stream.device().kind() == DeviceKind::cpu && stream.latest().ticket == last)
    stream.backend().synchronize();
}

void wait_for_device(DeviceState& device, bool checks_indices, Clock::time_point deadline) {
  if (!holds_by(deadline, [&] { return device.lock.try_lock(); })) return;
  const std::lock_guard lock(device.lock, std::adopt_lock);
  checks_indices = checks_indices && device.index_checks && device.index_checks->has_reports();
  for (StreamState* stream : device.running_streams()) {
    if (checks_indices) best_effort([&] { stream->flush(Deferral::Scope::own); });
    print_failure_of([&] { wait_for_stream(*stream, deadline); });
  }
  if (device.index_checks) print_failure_of([&] { device.index_checks->raise(); });
}

}  // namespace

void wait_before_exit(bool checks_indices) noexcept {
  static Clock::duration patience = patience_at_exit;
  static int reported_callbacks = 0;
  const Clock::time_point deadline = Clock::now() + patience;
  best_effort([&] {
    if (is_in_callback()) return;
    for (DeviceState* device : known_devices()) wait_for_device(*device, checks_indices, deadline);
    holds_by(deadline, [] { return !callbacks_are_pending(); });
    const int skipped = unstarted_callbacks() - reported_callbacks;
    if (skipped <= 0) return;
    reported_callbacks += skipped;
    log_line(cat("the program ended before ", skipped, " stream callback", skipped == 1 ? "" : "s",
                 " could run. Synchronize before exiting."));
  });
  patience = deadline - Clock::now();
}

void wait_at_exit() {
  run_at_exit([] { wait_before_exit(false); });
}

}  // namespace cutwater::detail
