#pragma once

#include <string>
#include <type_traits>

#include "cutwater.h"
#include "cutwater/error.hpp"

namespace cutwater::capi {

class BadHandle : public Error {
 public:
  using Error::Error;
};

/// A status that the caller's own callback gave, and that the call gives in turn.
class CallbackFailure : public Error {
 public:
  CallbackFailure(const std::string& message, cw_status status) : Error(message), status_(status) {}
  cw_status status() const noexcept { return status_; }

 private:
  cw_status status_;
};

/// Keeps the exception in flight as this thread's last error, and gives its status.
cw_status record_failure(const char* function) noexcept;

/// Runs the body of a C function, which no exception may leave.
template <class Body>
cw_status guarded(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return CW_OK;
  } catch (...) {
    return record_failure(function);
  }
}

[[noreturn]] void refuse_null(const char* what);

template <class T>
T* required(T* pointer, const char* what) {
  if (pointer == nullptr) refuse_null(what);
  return pointer;
}

/// As `guarded`, for a body whose result goes to `output`. It does not run if there is nowhere to put that.
template <class T, class Body>
cw_status giving(T* output, const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  return guarded(
      [&] {
        *required(output, "the output") = T{};
        *output = body();
      },
      function);
}

/// Sets an output that the caller may leave out.
template <class T>
void set_optional(T* output, std::type_identity_t<T> value) noexcept {
  if (output != nullptr) *output = value;
}

template <class... Ts>
void clear_optional(Ts*... outputs) noexcept {
  (set_optional(outputs, {}), ...);
}

}  // namespace cutwater::capi
