#include "runtime/history.hpp"

#include <algorithm>
#include <chrono>

#include "core/system/threads.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

bool History::ended(const StreamState* except) const {
  const auto has_ended = [except](const Use& use) {
    return use.stream == except || use.stream == nullptr || use.stream->reached(use.ticket);
  };
  return has_ended(write_) && std::ranges::all_of(reads_, has_ended);
}

void History::wait() const {
  SmallVector<Use, 2> uses = reads_;  // A copy, since this may change while the lock is let go.
  if (write_.stream != nullptr) uses.push_back(write_);
  for (const Use& use : uses) use.stream->wait_until(use.ticket);
}

void History::poll(DeviceState& device) const {
  const std::lock_guard lock(device.lock);
  while (!ended()) {
    device.wait_for_unmarked_borrowers();
    const Unlocked unlocked(device.lock);
    sleep_briefly(std::chrono::microseconds(50));
  }
}

void History::wait_for(StreamState& stream, const Use& use) { stream.follow(use); }

}  // namespace cutwater::detail
