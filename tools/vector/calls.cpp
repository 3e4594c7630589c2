#include "calls.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

namespace cutwater::vector {
namespace {

using Message = std::array<char, 1024>;

Message last_error{};

}  // namespace

void check(cw_status status) {
  if (status == CW_OK) return;
  const char* message = cw_last_error();
  throw Failure(std::strchr(message, ' ') + 1);  // It starts with a function that our caller does not know.
}

std::mutex& call_mutex() {
  static auto* const mutex = new std::mutex;  // Never destroyed: threads may outlive main.
  return *mutex;
}

void report(const char* function, const char* problem) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, problem);
  std::ranges::replace(last_error, '\n', ' ');
  std::fprintf(stderr, "%s\n", last_error.data());
}

/// The message of the latest failure on any thread, or null if there was none since the last call of this.
VECTOR_API const char* CudaGetLastError() {
  thread_local Message taken;
  const std::lock_guard lock(call_mutex());
  taken = last_error;
  last_error[0] = '\0';
  return taken[0] != '\0' ? taken.data() : nullptr;
}

VECTOR_API void CudaDeviceSynchronize() {
  guarded([] { check(cw_device_synchronize(CW_CURRENT_DEVICE)); });
}

}  // namespace cutwater::vector
