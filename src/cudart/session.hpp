#pragma once

// The stand-in has the binary interface of CUDA 13's runtime, and runs everything on one CPU device. All the
// program's streams share one queue, which is always an order that CUDA allows.

#include <map>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"

#define CUTWATER_CUDART extern "C" [[gnu::visibility("default")]]

namespace cutwater::cudart {

using backend::Address;

/// The values of `cudaError_t`.
enum Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_function = 98,
  invalid_device = 101,
  no_kernel_image = 209,
  peer_access_unsupported = 217,
  invalid_handle = 400,
  not_ready = 600,
  illegal_address = 700,
  launch_timeout = 702,
  peer_access_not_enabled = 705,
  failed_assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  unknown = 999,
};

/// How much shared memory a block may have before `cudaFuncSetAttribute` raises that.
constexpr std::size_t shared_without_opting_in = std::size_t{48} << 10;

/// The values of `cudaMemoryType`.
enum class MemoryType : int { unregistered, host, device, managed };

struct Allocation {
  std::size_t bytes = 0;
  MemoryType type = MemoryType::unregistered;
  bool owned = true;  ///< Otherwise it is a module's variable, or the program's own memory.
};

class Session {
 public:
  /// It is never destroyed. When the program exits, it waits, and makes the status 5 if any kernel faulted.
  static Session& get();

  void remember(Address address, const Allocation& allocation);

  /// What holds `address`.
  Allocation find(Address address);

  /// Gives the allocation that starts at `address`. Throws ValueError unless there is one that `suits`.
  Allocation forget(Address address, bool (*suits)(const Allocation&));

  std::unique_ptr<backend::Device> device;
  std::unique_ptr<backend::Stream> queue;

 private:
  Session();

  std::mutex mutex_;
  std::map<Address, Allocation> allocations_;
};

/// Within a handler, gives the status for the exception, and prints what only its message says.
Status status_of_exception() noexcept;

/// Keeps a failure for `cudaGetLastError`.
Status record(Status status) noexcept;
Status last_error(bool clear) noexcept;

/// As on a GPU, every call fails once a kernel has faulted.
Status fault() noexcept;

/// Runs the body of a call, which takes the session, and throws or gives a status.
template <class Body>
Status guarded(const Body& body) noexcept {
  try {
    return record(fault() != success ? fault() : body(Session::get()));
  } catch (...) {
    return record(status_of_exception());
  }
}

template <class T>
Status give(T* result, const std::type_identity_t<T>& value) noexcept {
  if (result == nullptr) return record(invalid_value);
  *result = value;
  return success;
}

}  // namespace cutwater::cudart
