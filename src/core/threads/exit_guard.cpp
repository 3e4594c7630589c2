#include "core/threads/exit_guard.hpp"

#include <atomic>
#include <chrono>

#include "core/best_effort.hpp"
#include "core/system/process.hpp"
#include "core/system/threads.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;

std::atomic<int> holders{0};
thread_local int own_guards = 0;
std::atomic<bool> announced{false};
std::atomic<std::thread::id> exiting_thread;

void wait_for_guards() {
  announce_exit();
  exiting_thread = std::this_thread::get_id();
  while (holders != 0 && exit_races_with_threads()) std::this_thread::sleep_for(1ms);
}

/// `exit` destroys its own thread's objects before any static one, however late that was made.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (is_main_thread()) wait_for_guards();
  }
};

[[maybe_unused]] const bool forgetting = [] {
  thread_local const MainThreadWatch watch;
  return run_around_fork(nullptr, nullptr, [] { holders = 0; });
}();

/// For an exit from any other thread, as Java's is. Handlers run latest first, so ours must be added again
/// after those that the guarded code adds.
void renew_handler() noexcept { run_at_exit(wait_for_guards); }

bool another_thread_exits() noexcept {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

}  // namespace

ExitGuard::ExitGuard(bool is_first_use) {
  ++holders;
  if (own_guards == 0 && another_thread_exits()) {
    --holders;
    yield_to_exit();
    throw Error("The process is exiting. Finish this work before main returns.");
  }
  ++own_guards;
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
  --own_guards;
  --holders;
}

bool is_exiting() noexcept { return announced.load(std::memory_order_relaxed) || other_threads_were_ended(); }

void announce_exit() noexcept { announced = true; }

void yield_to_exit() noexcept {
  if (another_thread_exits()) std::this_thread::sleep_for(5s);
}

}  // namespace cutwater
