#pragma once

#include <cstdint>
#include <memory>

#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

/// Another library's `CUstream`, for the length of one hand-over. Unlike an adopted stream, it has no history
/// and slows no other work. Its functions take the device's lock.
class ForeignStream {
 public:
  /// CUDA's handles for its two default streams. Zero stands for the first.
  static constexpr std::uintptr_t legacy = 1;
  static constexpr std::uintptr_t per_thread = 2;

  /// Throws ValueError if the stream is not this GPU's.
  ForeignStream(DeviceState& device, std::uintptr_t handle);

  bool is_capturing() const { return stream_->owners_capture() != 0; }
  bool is_behind(const StreamState& ours) const;

  /// Makes later work on `ours` wait for this stream's so far. In place of a recorder, the host waits.
  void precede(StreamState& ours) const;

  /// The same for one that is no recorder, unless this stream is being captured or cannot be asked. Says
  /// whether it did. It needs the device's lock.
  bool try_precede(StreamState& ours) const noexcept;

  /// Makes later work on this stream wait for that of `ours` so far, of which a recorder has none.
  void follow(StreamState& ours) const;

 private:
  std::unique_ptr<backend::Stream> stream_;
};

/// The GPU whose memory holds the address. Throws ValueError if there is none.
Device gpu_holding(std::uintptr_t address);

/// The current device if it is of that kind, else the first that is.
Device nearest_device(DeviceKind kind);

}  // namespace cutwater::detail
