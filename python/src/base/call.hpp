#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <span>

#include "core/threads/blocking.hpp"

namespace cutwater::python {

namespace nb = nanobind;

/// Surrounds a call into the library. The GIL is released only if the call turns out to block, so a quick
/// call pays almost nothing. Code in its scope must not touch Python.
class Call final : BlockingListener {
 public:
  struct Plain {};        ///< For a call that leaves `before_next` alone.
  struct Elementwise {};  ///< For one that only records an element-wise line, and writes nothing.

  /// If not null, this thread's calls run it first. It may throw.
  static inline thread_local void (*before_next)(bool is_elementwise) = nullptr;

  explicit Call(Plain /*tag*/) noexcept {}
  explicit Call(Elementwise /*tag*/) {
    if (before_next != nullptr) [[unlikely]] {
      before_next(true);
    }
  }
  Call() {
    if (before_next != nullptr) [[unlikely]] {
      before_next(false);
    }
  }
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

template <class Function, class... Tag>
decltype(auto) in_call(const Function& function, Tag... tag) {
  const Call call{tag...};
  return function();
}

/// Surrounds Python code that the library calls. It holds the GIL, which a Call further out must not release
/// on its behalf.
class InPython final : BlockingListener {
 public:
  InPython() noexcept;
  ~InPython();

 private:
  void on_block() noexcept override {}
  void on_poll() override {}

  PyGILState_STATE state_;
};

/// Lets any thread into Python, unless Python is exiting. The exit waits a while for those that were let in,
/// since it would strand them, and the driver may then wait for its thread for ever.
class Admission {
 public:
  Admission() noexcept;
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission();

  explicit operator bool() const noexcept { return granted_; }

 private:
  bool granted_;
};

/// A reference that any thread may drop, with or without the GIL.
std::shared_ptr<PyObject> share(nb::handle object);

/// Thrown out of a wait when a signal handler raised. The Python exception is already set.
struct Interrupted {};

/// Calls Python code that may give up the GIL, in a way that is safe in a daemon thread at exit.
nb::object call_python(nb::handle function, std::span<PyObject* const> arguments);

/// Calls `function` from any thread, with the arguments that `make_arguments` gives as a tuple. Nobody is
/// there to catch an exception, so Python prints it. Once Python is exiting it does nothing, and gives false.
template <class MakeArguments>
bool notify(nb::handle function, const MakeArguments& make_arguments) {
  const Admission admission;
  if (!admission) return false;
  const InPython in_python;
  try {
    const nb::tuple arguments = make_arguments();
    call_python(function, {PySequence_Fast_ITEMS(arguments.ptr()), arguments.size()});
  } catch (nb::python_error& error) {
    error.discard_as_unraisable(function);
  }
  return true;
}

/// Calls `callback` unless it is None, then drops both references, as soon as a thread with the GIL can.
/// Any thread may call this, and it never waits for the GIL. Once Python is exiting it does nothing.
void release_soon(PyObject* owner, PyObject* callback) noexcept;

/// Lets Python callbacks run while a destructor waits for a device.
void release_gil_in_destructors();

/// Makes `release_soon` stop when Python starts to exit, and the exit wait for threads to leave the driver.
void watch_for_exit();

}  // namespace cutwater::python
