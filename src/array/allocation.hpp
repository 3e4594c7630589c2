#pragma once

#include <string_view>

#include "array/internals.hpp"

// Where an operation's result goes: its device, its stream and its memory.

namespace cutwater::detail {

inline DeviceState& device_of(const Array& array) noexcept { return ArrayInternals::storage(array).device(); }

/// The calling thread's current stream on the array's device.
StreamState& stream_for(const Array& array);

[[noreturn]] void refuse_devices(std::string_view operation, const DeviceState& a, const DeviceState& b);

/// Throws ValueError, naming `operation`, if the arrays are on different devices.
inline void expect_one_device(std::string_view operation, const Array& a, const Array& b) {
  if (&device_of(a) != &device_of(b)) refuse_devices(operation, device_of(a), device_of(b));
}

/// An array with memory whose contents are unset.
Array allocate_array(StreamState& stream, DType dtype, const Shape& shape);

}  // namespace cutwater::detail
