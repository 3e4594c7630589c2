#include "array/allocation.hpp"

#include "array/trace/scheduler.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"

namespace cutwater::detail {

StreamState& stream_for(const Array& array) { return current_stream(device_of(array)); }

void refuse_devices(std::string_view operation, const DeviceState& a, const DeviceState& b) {
  throw ValueError(cat(operation, ": one array is on ", a.name(), " and another on ", b.name(),
                       ". Copy one over with to_device."));
}

Array allocate_array(StreamState& stream, DType dtype, const Shape& shape) {
  Scheduler::catch_up(stream);
  return ArrayInternals::whole(PooledStorage::create(checked_bytes(shape, dtype), stream), dtype, shape);
}

}  // namespace cutwater::detail
