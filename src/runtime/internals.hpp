#pragma once

#include "cutwater/memory.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

struct Internals {
  static DeviceState& state(const Device& device) noexcept { return *device.state_; }
  static Device handle(DeviceState& state) noexcept { return Device(state); }

  /// Where this thread's work for the stream goes, which in a capture is not the stream `itself`.
  static StreamState& state(const Stream& stream) { return route(*stream.state_); }
  static StreamState& itself(const Stream& stream) noexcept { return *stream.state_; }
  static Stream handle(StreamState& state) noexcept { return Stream(Ref<StreamState>::share(&state)); }

  /// Null for a Memory that is on no device.
  static Storage* storage(const Memory& memory) noexcept { return memory.storage_.get(); }
  static std::size_t offset(const Memory& memory) noexcept { return memory.offset_; }

  static Memory handle(Ref<Storage> storage, std::size_t offset, std::size_t bytes) noexcept {
    Memory memory;
    memory.storage_ = std::move(storage);
    memory.offset_ = offset;
    memory.bytes_ = bytes;
    return memory;
  }
};

}  // namespace cutwater::detail
