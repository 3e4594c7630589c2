#include "core/threads/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace cutwater {

int usable_cores() noexcept {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

}  // namespace cutwater
