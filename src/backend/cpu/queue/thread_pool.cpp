#include "backend/cpu/queue/thread_pool.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <latch>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/system/address_limit.hpp"
#include "core/system/threads.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::chrono::seconds longest_idle{5};

class ThreadPool {
 public:
  bool submit(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    if (idle_ <= tasks_.size()) {
      if (addresses_left().value_or(least_room_for_a_thread) < least_room_for_a_thread) return false;
      try {
        const auto started = std::make_shared<std::latch>(1);
        std::thread([this, started] {
          allocate_thread_variables();
          started->count_down();
          serve();
        }).detach();
        started->wait();  // Before the caller uses up the room.
      } catch (const std::system_error&) {
        return false;
      }
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    lock.unlock();
    wake_.notify_one();
    return true;
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (wake_.wait_for(lock, longest_idle, [&] { return !tasks_.empty(); })) {
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  std::size_t idle_ = 0;
};

/// The pool is never destroyed, because its threads may outlive `main`.
std::atomic<ThreadPool*>& pool() {
  static std::atomic<ThreadPool*> instance{new ThreadPool};
  return instance;
}

}  // namespace

int core_count() {
  static const int cores = usable_cores();
  return cores;
}

bool try_in_background(std::function<void()> task) { return pool().load()->submit(std::move(task)); }

void forget_pool_threads() { pool() = new ThreadPool; }

}  // namespace cutwater::backend::cpu
