#include "runtime/detour.hpp"

#include <memory>

#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {
namespace {

thread_local bool in_callback = false;
std::atomic<int> pending_callbacks{0};

class PendingCallback : Detour {
 public:
  PendingCallback() noexcept { ++pending_callbacks; }
  ~PendingCallback() { --pending_callbacks; }
};

}  // namespace

StreamState& reroute(StreamState& stream) {
  refuse_in_callback();
  if (callbacks_are_pending()) about_to_block();
  if (StreamState* recorder = own_recorder()) {
    if (&recorder->device() == &stream.device()) return *recorder;
    throw CaptureError(cat("This thread is capturing on ", recorder->device().name(), ", so it cannot use ",
                           stream.device().name(), ". Do that before or after the capture."));
  }
  const std::lock_guard lock(stream.device().lock);
  stream.notice_capture();
  return stream.owners_recorder() != nullptr ? *stream.owners_recorder() : stream;
}

StreamState*& own_recorder() noexcept {
  thread_local StreamState* recorder = nullptr;
  return recorder;
}

void refuse_to_capture(const char* what, const char* instead) {
  throw CaptureError(cat(what, " cannot be captured: a capture records work, and runs none. ", instead));
}

std::function<void()> as_task(const std::function<void()>& callback) {
  return [&callback, pending = std::make_shared<PendingCallback>()] {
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

void refuse_in_callback() {
  if (!in_callback) return;
  throw ValueError(
      "A stream's callback cannot use a device, since the stream is waiting for it. Hand the work to another "
      "thread.");
}

}  // namespace cutwater::detail
