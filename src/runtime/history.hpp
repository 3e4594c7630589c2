#pragma once

#include <cstdint>

#include "cutwater/detail/ref.hpp"
#include "cutwater/detail/small_vector.hpp"

namespace cutwater::detail {

/// The work on `stream` up to and including its operation number `ticket`.
struct Use {
  StreamState* stream = nullptr;
  std::uint64_t ticket = 0;
};

/// The work that last wrote some memory, and each stream's last read of it since. The device's lock guards
/// it.
class History {
 public:
  /// Makes `stream` wait for the uses on other streams that conflict with a read or a write.
  void order(StreamState& stream, bool writes) const {
    if (write_.stream != &stream && write_.stream != nullptr) wait_for(stream, write_);
    if (!writes) return;
    for (const Use& read : reads_) {
      if (read.stream != &stream) wait_for(stream, read);
    }
  }

  /// `use` must have been ordered.
  void record(const Use& use, bool writes) {
    if (writes) {
      write_ = use;
      return reads_.clear();
    }
    for (Use& read : reads_) {
      if (read.stream == use.stream) {
        read = use;
        return;
      }
    }
    reads_.push_back(use);
  }

  const Use& last_write() const noexcept { return write_; }

  /// Whether every use has ended, apart from those on `except`. It does not wait.
  bool ended(const StreamState* except = nullptr) const;

  /// Blocks until the uses so far have ended. It lets go of the device's lock meanwhile.
  void wait() const;

  /// As `wait`, for a postponed action, which cannot report a fault or an interruption as a true wait would.
  void poll(DeviceState& device) const;

 private:
  static void wait_for(StreamState& stream, const Use& use);

  Use write_;
  SmallVector<Use, 2> reads_;
};

}  // namespace cutwater::detail
