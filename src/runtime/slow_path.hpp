#pragma once

#include <atomic>

#include "cutwater/detail/ref.hpp"

namespace cutwater::detail {

/// Stands for something that work must be checked against: a capture, an adopted stream, a queued callback or
/// a profile. While the process has none, a launch pays one test of a counter for them all.
class SlowPath {
 public:
  SlowPath() noexcept { count.fetch_add(1, std::memory_order_relaxed); }
  SlowPath(const SlowPath&) = delete;
  SlowPath& operator=(const SlowPath&) = delete;
  ~SlowPath() { count.fetch_sub(1, std::memory_order_relaxed); }

  static bool any() noexcept { return count.load(std::memory_order_relaxed) != 0; }

 private:
  static inline std::atomic<int> count{0};
};

StreamState& reroute(StreamState& stream);

/// Where the work that this thread asks of `stream` goes: to the recorder of its own capture, or of one that
/// the stream's owner has open, or else to the stream. Throws where this thread may not use the device.
inline StreamState& route(StreamState& stream) {
  if (SlowPath::any()) [[unlikely]] {
    return reroute(stream);
  }
  return stream;
}

/// The recorder of the capture that this thread has open, or null.
StreamState*& own_recorder() noexcept;

/// Throws CaptureError, saying that `what` cannot be captured, and what to do `instead`.
[[noreturn]] void refuse_to_capture(const char* what, const char* instead);

}  // namespace cutwater::detail
