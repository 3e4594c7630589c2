#include "runtime/memory/room.hpp"

#include "core/system/address_limit.hpp"
#include "core/text.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

void empty_pool(DeviceState& device) {
  const std::lock_guard lock(device.lock);
  if (device.deferral) device.deferral->free_memory();
  device.release_retired();
  device.pool.trim(0);
}

std::string describe_shortage(DeviceState& device) {
  const std::lock_guard lock(device.lock);
  const Pool& pool = device.pool;
  return cat(pool.bytes_in_use(), " bytes are in use, ", pool.bytes_reserved(), " are reserved, and ",
             device.backend().free_memory(), " of its ", device.properties().total_memory, " are free.",
             pool.limit != Pool::no_limit ? cat(" Its pool has a limit of ", pool.limit, " bytes.") : "",
             " Drop arrays that are no longer needed, or work in smaller pieces.");
}

std::string describe_refusal(DeviceState& device, std::size_t bytes) {
  constexpr std::size_t drivers_margin = std::size_t{64} << 20;  // It never gives out its last bytes.
  const bool may_be_host = device.kind() == DeviceKind::cpu || addresses_left();
  if (!may_be_host || bytes + drivers_margin > device.backend().free_memory())
    return describe_shortage(device);
  const std::string cause = explain_host_shortage();
  const std::lock_guard lock(device.lock);
  return cat("it has the memory, but no addresses for it. ", cause, " Arrays have ",
             device.pool.bytes_in_use(), " bytes in use.");
}

void refuse_for_memory(DeviceState& device, const OutOfMemoryError& cause) {
  throw PoolExhausted(
      cat(cause.what(), " The pool of ", device.name(), " has been emptied: ", describe_shortage(device)));
}

}  // namespace cutwater::detail
