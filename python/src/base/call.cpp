#include "base/call.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/best_effort.hpp"
#include "core/threads/exit_guard.hpp"
#include "core/threads/fork.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/device/last_wait.hpp"
#include "runtime/stream/callbacks.hpp"

namespace cutwater::python {
namespace {

/// Surrounds Python code that runs in the middle of a Call, which must not release the GIL on its behalf.
class Callback final : BlockingListener {
  void on_block() noexcept override {}
  void on_poll() override {}
};

/// Before 3.14, Python ends a daemon thread that wants the GIL during exit by unwinding its stack, which
/// aborts the process at the first `noexcept` frame. Such a thread sleeps here instead.
template <class Function>
auto or_sleep_at_exit(const Function& c_function) noexcept {
  try {
    return c_function();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// The threads that are in the library without the GIL.
std::atomic<int> away = 0;

PyThreadState* give_up_gil() noexcept {
  ++away;
  return PyEval_SaveThread();
}

void take_gil(PyThreadState* thread) noexcept {
  --away;
  or_sleep_at_exit([thread] { PyEval_RestoreThread(thread); });
}

struct Release {
  PyObject* owner;
  PyObject* callback;
};

struct ReleaseQueue {
  std::mutex mutex;
  std::vector<Release> items;
  std::atomic<bool> pending = false;
  bool closed = false;
};

ReleaseQueue& releases() {
  static auto* const queue = new ReleaseQueue;  // Never destroyed: threads may outlive main.
  return *queue;
}

std::atomic<int> admitted = 0;

/// Gives up after two seconds, since what it waits for may be behind an endless kernel.
void wait_a_while(bool (*is_busy)()) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (is_busy() && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

const ForkHandlers forgetting_threads(
    ForkHandlers::Stage::last, [] {}, [] {},
    [] {
      away = 0;
      admitted = 0;
    });

int run_releases(void* /*unused*/ = nullptr) noexcept {
  ReleaseQueue& queue = releases();
  if (!queue.pending.exchange(false)) return 0;
  std::vector<Release> items;
  {
    const ForkSafeLock lock(queue.mutex);
    items.swap(queue.items);
  }
  const Callback callback;
  const nb::error_scope exception_in_flight;
  for (const Release& item : items) {
    or_sleep_at_exit([&item] {
      if (item.callback != Py_None) {
        PyObject* result = PyObject_CallNoArgs(item.callback);
        if (result == nullptr) PyErr_WriteUnraisable(item.callback);
        Py_XDECREF(result);
      }
      Py_DECREF(item.callback);
      Py_DECREF(item.owner);
    });
  }
  return 0;
}

}  // namespace

void Call::on_block() noexcept {
  if (suspended_ == nullptr) suspended_ = give_up_gil();
}

void Call::on_poll() {
  if (suspended_ != nullptr) take_gil(suspended_);
  const Callback callback;
  const bool interrupted = PyErr_CheckSignals() != 0;
  suspended_ = give_up_gil();
  if (interrupted) throw Interrupted{};
}

void Call::resume() noexcept {
  take_gil(std::exchange(suspended_, nullptr));
  run_releases();
}

InPython::InPython() noexcept : state_(or_sleep_at_exit(PyGILState_Ensure)) {}

InPython::~InPython() { PyGILState_Release(state_); }

Admission::Admission() noexcept {
  const ForkSafeLock lock(releases().mutex);
  granted_ = !releases().closed;
  if (granted_) ++admitted;
}

Admission::~Admission() {
  if (granted_) --admitted;
}

std::shared_ptr<PyObject> share(nb::handle object) {
  Py_INCREF(Py_None);
  return {object.inc_ref().ptr(), [](PyObject* held) { release_soon(held, Py_None); }};
}

nb::object call_python(nb::handle function, std::span<PyObject* const> arguments) {
  PyObject* result = or_sleep_at_exit(
      [&] { return PyObject_Vectorcall(function.ptr(), arguments.data(), arguments.size(), nullptr); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void release_soon(PyObject* owner, PyObject* callback) noexcept {
  ReleaseQueue& queue = releases();
  {
    const ForkSafeLock lock(queue.mutex);
    // With no memory to note them in, the references are kept.
    if (queue.closed || !best_effort([&] { queue.items.push_back({owner, callback}); })) return;
    const bool scheduled = queue.pending.exchange(true);
    if (PyGILState_Check() == 0) {
      // If Python's own queue is full, the next call that blocks runs the releases.
      if (!scheduled) Py_AddPendingCall(run_releases, nullptr);
      return;
    }
  }
  run_releases();
}

void release_gil_in_destructors() {
  detail::set_language_unlocker([](const std::function<void()>& work) {
    if (Py_IsInitialized() == 0 || PyGILState_Check() == 0) return work();
    const Call call{Call::Plain{}};
    about_to_block();
    work();
  });
}

void watch_for_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
    in_call(
        [] {
          about_to_block();
          detail::wait_before_exit(true);
        },
        Call::Plain{});
    run_releases();
    {
      const ForkSafeLock lock(releases().mutex);
      releases().closed = true;
    }
    announce_exit();
    if (admitted == 0) return;
    const nb::gil_scoped_release release;
    wait_a_while([] { return admitted != 0; });
  }));
  // The driver shuts down next. By now a daemon thread stops for good when it wants the GIL, which it does at
  // the end of its call, or within moments in a wait.
  Py_AtExit([] { wait_a_while([] { return away > 0 || detail::callbacks_are_pending(); }); });
}

}  // namespace cutwater::python
