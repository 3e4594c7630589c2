#include "core/threads/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "core/best_effort.hpp"
#include "core/system/threads.hpp"

namespace cutwater {

void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next{0};
  const auto take_turns = [&] {
    for (std::size_t number = next++; number < count; number = next++) {
      try {
        work(number);
      } catch (...) {
        failures[number] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    // Where no more threads can be started, those that were do the work.
    best_effort([&] {
      while (helpers.size() + 1 < std::min<std::size_t>(count, usable_cores()))
        helpers.emplace_back(take_turns);
    });
    take_turns();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace cutwater
