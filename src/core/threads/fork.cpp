#include "core/threads/fork.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "core/system/process.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

using namespace std::chrono_literals;
using Stage = ForkHandlers::Stage;

/// Any number of threads may be inside, until a fork closes it. `depth` is the calling thread's own, so that
/// one that is inside never waits to enter again.
class Gate {
 public:
  void enter(int& depth) noexcept {
    if (depth++ != 0) return;
    for (++inside_; closed_; ++inside_) {
      --inside_;
      while (closed_) std::this_thread::sleep_for(100us);
    }
  }

  void leave(int& depth) noexcept {
    if (--depth == 0) --inside_;
  }

  /// Enters, and says whether the others left in time. One of them may be waiting for the caller.
  bool close(int& depth, std::chrono::seconds patience) noexcept {
    enter(depth);
    closed_ = true;
    const auto end = std::chrono::steady_clock::now() + patience;
    while (inside_ != 1) {
      if (std::chrono::steady_clock::now() > end) return false;
      std::this_thread::sleep_for(100us);
    }
    return true;
  }

  void open(int& depth, bool is_child) noexcept {
    if (is_child) inside_ = 1;
    closed_ = false;
    leave(depth);
  }

 private:
  std::atomic<int> inside_{0};
  std::atomic<bool> closed_{false};
};

constinit Gate guards;
constinit Gate locks;
thread_local int guard_depth = 0;
thread_local int lock_depth = 0;

constinit const ForkHandlers* handlers = nullptr;
std::mutex forking;
bool guards_left = true;
bool inherited_a_guard = false;

void run(Stage stage, void (*ForkHandlers::*which)()) {
  for (const ForkHandlers* each = handlers; each != nullptr; each = each->next) {
    if (each->stage == stage) (each->*which)();
  }
}

void before_fork() {
  forking.lock();
  guards_left = guards.close(guard_depth, 60s);
  run(Stage::work, &ForkHandlers::before);
  run(Stage::devices, &ForkHandlers::before);
  locks.close(lock_depth, 5s);
  run(Stage::last, &ForkHandlers::before);
}

void after_fork(bool is_child) {
  if (is_child) ++detail::forks_survived;
  const auto which = is_child ? &ForkHandlers::in_child : &ForkHandlers::in_parent;
  run(Stage::last, which);
  locks.open(lock_depth, is_child);
  run(Stage::devices, which);
  run(Stage::work, which);
  if (is_child && !guards_left) inherited_a_guard = true;
  guards.open(guard_depth, is_child);
  forking.unlock();
}

[[maybe_unused]] const bool watching = run_around_fork(
    before_fork, [] { after_fork(false); }, [] { after_fork(true); });

}  // namespace

std::atomic<unsigned> detail::forks_survived{0};

ForkGuard::ForkGuard() {
  if (inherited_a_guard) {
    throw Error(
        "This process was forked while another thread was in a compile of over a minute, so it cannot "
        "compile or load kernels. Start it with the \"spawn\" method, or fork after the compile.");
  }
  guards.enter(guard_depth);
}

ForkGuard::~ForkGuard() { guards.leave(guard_depth); }

ForkSafeLock::ForkSafeLock(std::mutex& mutex) : mutex_(mutex) {
  locks.enter(lock_depth);
  mutex_.lock();
}

ForkSafeLock::~ForkSafeLock() {
  mutex_.unlock();
  locks.leave(lock_depth);
}

ForkHandlers::ForkHandlers(Stage when, void (*run_before)(), void (*run_in_parent)(),
                           void (*run_in_child)()) noexcept
    : stage(when),
      before(run_before),
      in_parent(run_in_parent),
      in_child(run_in_child),
      next(std::exchange(handlers, this)) {}

}  // namespace cutwater
