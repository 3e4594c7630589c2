#pragma once

#include <cstdint>
#include <mutex>
#include <stdexcept>

#include "cutwater.h"

#define VECTOR_API extern "C" __attribute__((visibility("default")))

namespace cutwater::vector {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Why a call did nothing.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Failure, with the library's message, unless the status is CW_OK.
void check(cw_status status);

/// Guards all of this library's state.
std::mutex& call_mutex();

/// Prints one line, and keeps it for CudaGetLastError. It needs the mutex.
void report(const char* function, const char* problem) noexcept;

/// Runs the body of an exported function, which has no way to return a failure.
template <class Body>
void guarded(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  const std::lock_guard lock(call_mutex());
  try {
    body();
  } catch (const std::exception& error) {
    report(function, error.what());
  }
}

}  // namespace cutwater::vector
