#include "runtime/stream/callbacks.hpp"

#include <atomic>

#include "core/log.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/slow_path.hpp"

namespace cutwater::detail {
namespace {

thread_local bool in_callback = false;
std::atomic<int> pending_callbacks{0};
std::atomic<int> unstarted{0};

// A child runs the callbacks that it inherits on the CPU device, and answers for none of its parent's.
const ForkHandlers forgetting_callbacks(
    ForkHandlers::Stage::last, [] {}, [] {}, [] { unstarted = 0; });

class PendingCallback : SlowPath {
 public:
  PendingCallback() noexcept { ++pending_callbacks; }
  ~PendingCallback() { --pending_callbacks; }
};

}  // namespace

std::function<void()> as_task(const std::function<void()>& callback, std::shared_ptr<void> token) {
  return [&callback, token = std::move(token), pending = std::make_shared<PendingCallback>(),
          generation = fork_generation()] {
    if (generation == fork_generation()) --unstarted;
    in_callback = true;
    try {
      callback();
    } catch (const std::exception& error) {
      log_line(cat("a stream's callback failed: ", error.what()));
    } catch (...) {
      log_line("a stream's callback threw an exception");
    }
    in_callback = false;
  };
}

bool callbacks_are_pending() noexcept { return pending_callbacks != 0; }

int unstarted_callbacks() noexcept { return unstarted; }

void note_unstarted_callback() noexcept { ++unstarted; }

bool is_in_callback() noexcept { return in_callback; }

void refuse_in_callback() {
  if (!in_callback) return;
  throw ValueError(
      "A stream's callback cannot use a device, since the stream is waiting for it. Hand the work to another "
      "thread.");
}

void give_way_to_callbacks() {
  refuse_in_callback();
  if (callbacks_are_pending()) about_to_block();
}

}  // namespace cutwater::detail
