#include "runtime/slow_path.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

StreamState& reroute(StreamState& stream) {
  give_way_to_callbacks();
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

}  // namespace cutwater::detail
