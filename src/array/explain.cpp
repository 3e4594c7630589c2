#include "cutwater/explain.hpp"

#include <algorithm>
#include <vector>

#include "array/allocation.hpp"
#include "array/trace/scheduler.hpp"
#include "runtime/device/scopes.hpp"

namespace cutwater {

std::string explain(std::span<const Array> arrays) {
  detail::DeviceState& device = arrays.empty() ? detail::current_device() : detail::device_of(arrays[0]);
  std::vector<detail::Storage*> storages;
  for (const Array& array : arrays) {
    detail::expect_one_device("explain", arrays[0], array);
    storages.push_back(&detail::ArrayInternals::storage(array));
  }
  const auto lock = device.enter();
  const std::string text = detail::Scheduler::of(device).explain(storages);
  return text.empty() ? "Nothing is pending.\n" : text;
}

}  // namespace cutwater
