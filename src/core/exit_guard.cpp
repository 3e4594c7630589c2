#include "core/exit_guard.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "cutwater/error.hpp"

namespace cutwater {
namespace {

std::atomic<int> guards{0};
std::atomic<std::thread::id> exiting_thread;

void wait_for_guards() {
  exiting_thread = std::this_thread::get_id();
  while (guards != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// `exit` destroys its own thread's objects before any static one, however late that was made.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (gettid() == getpid()) wait_for_guards();
  }
};

[[maybe_unused]] const int watching = [] {
  thread_local const MainThreadWatch watch;
  return pthread_atfork(nullptr, nullptr, [] { guards = 0; });
}();

}  // namespace

ExitGuard::ExitGuard() {
  ++guards;
  const std::thread::id exiting = exiting_thread;
  if (exiting == std::thread::id() || exiting == std::this_thread::get_id()) return;
  --guards;
  std::this_thread::sleep_for(std::chrono::seconds(5));
  throw Error("The process is exiting. Finish this work before main returns.");
}

ExitGuard::~ExitGuard() {
  // For an exit from another thread. Handlers run latest first, so this precedes those that the guarded code
  // added.
  [[maybe_unused]] static const int registered = std::atexit(wait_for_guards);
  --guards;
}

}  // namespace cutwater
