#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "stand_ins/session/verdict.hpp"

namespace cutwater::stand_in {

/// The values of `CUresult` and `cudaError_t`, which agree wherever both have one.
enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_function = 98,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_kernel_image = 209,
  unsupported_limit = 215,
  peer_access_unsupported = 217,
  invalid_ptx = 218,
  file_not_found = 301,
  invalid_handle = 400,
  illegal_state = 401,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_timeout = 702,
  peer_access_already_enabled = 704,
  peer_access_not_enabled = 705,
  context_is_destroyed = 709,
  failed_assertion = 710,
  already_registered = 712,
  not_registered = 713,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  capture_wrong_thread = 908,
  graph_update_failure = 910,
  unknown = 999,
};

/// Ends a call with a status.
struct Refusal {
  Status status;
  std::optional<Failure> failure;  ///< If the run must fail too.
  std::string reason;
};

/// For an answer that a sound program may get, such as "not ready" or "no such device".
[[noreturn]] inline void answer(Status status) { throw Refusal{status}; }

/// For a call that no sound program makes. The reason is whole sentences.
[[noreturn]] inline void refuse(Status status, std::string reason) {
  throw Refusal{status, Failure::misuse, std::move(reason)};
}

/// For a sound call that the CPU device cannot serve.
[[noreturn]] inline void lack(std::string reason, Status status = Status::not_supported) {
  throw Refusal{status, Failure::unsupported, std::move(reason)};
}

template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) refuse(Status::invalid_value, "A pointer that it needs is null.");
  return *pointer;
}

/// For a result that the caller may do without.
template <class T>
void give_if_wanted(T* result, const std::type_identity_t<T>& value) {
  if (result != nullptr) *result = value;
}

}  // namespace cutwater::stand_in
