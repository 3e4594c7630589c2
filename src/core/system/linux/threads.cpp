#include "core/system/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace cutwater {

int usable_cores() noexcept {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

// glibc has no `gettid` before 2.30.
bool is_main_thread() noexcept { return syscall(SYS_gettid) == getpid(); }

bool other_threads_were_ended() noexcept { return false; }

bool try_on_new_thread(std::size_t stack_bytes, std::function<void()>& work) {
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run, &work) == 0;
  pthread_attr_destroy(&attributes);
  if (started) pthread_join(thread, nullptr);
  return started;
}

void sleep_briefly(std::chrono::microseconds time) noexcept { std::this_thread::sleep_for(time); }

}  // namespace cutwater
