#pragma once

#include <nanobind/nanobind.h>

#include <span>

#include "core/blocking.hpp"

namespace cutwater::python {

namespace nb = nanobind;

/// Surrounds a call into the library. The GIL is released only if the call turns out to block, so a quick
/// call pays almost nothing. Code in its scope must not touch Python.
class Call final : BlockingListener {
 public:
  Call() = default;
  ~Call() {
    if (suspended_ != nullptr) [[unlikely]] {
      resume();
    }
  }

 private:
  void on_block() noexcept override;
  void on_poll() override;
  void resume() noexcept;

  PyThreadState* suspended_ = nullptr;
};

/// Makes the whole body of a bound function a Call. Its arguments and result are converted outside.
inline constexpr nb::call_guard<Call> as_call;

template <class Function>
decltype(auto) in_call(const Function& function) {
  const Call call;
  return function();
}

/// Thrown out of a wait when a signal handler raised. The Python exception is already set.
struct Interrupted {};

/// Calls Python code that may give up the GIL, in a way that is safe in a daemon thread at exit.
nb::object call_python(nb::handle function, std::span<PyObject* const> arguments);

/// Calls `callback` unless it is None, then drops both references, as soon as a thread with the GIL can.
/// Any thread may call this, and it never waits for the GIL. Once Python is exiting it does nothing.
void release_soon(PyObject* owner, PyObject* callback) noexcept;

/// Makes `release_soon` stop when Python starts to exit.
void watch_for_exit();

}  // namespace cutwater::python
