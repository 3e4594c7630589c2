#pragma once

#include <string>

#include "cutwater/detail/ref.hpp"
#include "cutwater/error.hpp"

// The driver needs memory of its own to load code, to launch and to make streams, and the pool may be caching
// all that there is.

namespace cutwater::detail {

/// The pool's own refusal, which comes after it has freed all that it can.
class PoolExhausted final : public OutOfMemoryError {
 public:
  using OutOfMemoryError::OutOfMemoryError;
};

/// Frees what the pool caches, and what deferred work need not keep. It takes the device's lock, and lets go
/// of it meanwhile.
void empty_pool(DeviceState& device);

/// What the device holds and has free, and what to do about it, to follow a colon. It takes the device's
/// lock.
std::string describe_shortage(DeviceState& device);

/// The same, where the backend has just refused `bytes`. If it has that many free, the host was the cause.
std::string describe_refusal(DeviceState& device, std::size_t bytes);

[[noreturn]] void refuse_for_memory(DeviceState& device, const OutOfMemoryError& cause);

/// Runs `action`, and if the backend is out of memory, empties the pool and runs it once more.
template <class Action>
[[gnu::always_inline]] inline decltype(auto) with_room(DeviceState& device, const Action& action) {
  for (bool is_last_try = false;; is_last_try = true) {
    try {
      return action();
    } catch (const PoolExhausted&) {
      throw;
    } catch (const OutOfMemoryError& error) {
      if (is_last_try) refuse_for_memory(device, error);
    }
    empty_pool(device);
  }
}

}  // namespace cutwater::detail
