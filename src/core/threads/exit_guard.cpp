#include "core/threads/exit_guard.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "core/best_effort.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;

std::atomic<int> holders{0};
std::atomic<bool> announced{false};
std::atomic<std::thread::id> exiting_thread;

void wait_for_guards() {
  announce_exit();
  exiting_thread = std::this_thread::get_id();
  while (holders != 0) std::this_thread::sleep_for(1ms);
}

/// `exit` destroys its own thread's objects before any static one, however late that was made.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (gettid() == getpid()) wait_for_guards();
  }
};

[[maybe_unused]] const int forgetting = [] {
  thread_local const MainThreadWatch watch;
  return pthread_atfork(nullptr, nullptr, [] { holders = 0; });
}();

/// For an exit from any other thread, as Java's is. Handlers run latest first, so ours must be added again
/// after those that the guarded code adds.
void renew_handler() noexcept { std::atexit(wait_for_guards); }

bool another_thread_exits() noexcept {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

}  // namespace

ExitGuard::ExitGuard(bool is_first_use) {
  ++holders;
  if (another_thread_exits()) {
    --holders;
    yield_to_exit();
    throw Error("The process is exiting. Finish this work before main returns.");
  }
  if (!is_first_use) return;
  renew_handler();
  best_effort([this] {
    renewer_ = std::jthread([](const std::stop_token& stop) {
      for (; !stop.stop_requested() && !another_thread_exits(); std::this_thread::sleep_for(500us))
        renew_handler();
    });
  });
}

ExitGuard::~ExitGuard() {
  renewer_ = {};
  renew_handler();
  --holders;
}

bool is_exiting() noexcept { return announced.load(std::memory_order_relaxed); }

void announce_exit() noexcept { announced = true; }

void yield_to_exit() noexcept {
  if (another_thread_exits()) std::this_thread::sleep_for(5s);
}

}  // namespace cutwater
