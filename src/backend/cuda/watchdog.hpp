#pragma once

// The time limit on a GPU, which has no way to stop a kernel. A watched launch lies between two events, and
// waits look at them. A kernel's time counts from when a wait first sees that it has started, so one that
// only stood in a queue is never blamed.

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "backend/cuda/driver.hpp"

namespace cutwater::backend::cuda {

class Context;

/// Use it inside a Context::RelaxedScope.
class Watchdog {
 public:
  struct Work {
    std::string kernel;
    double seconds = 0;  ///< The longest that it may run.
  };

  struct Watched {
    Work work;
    EventHandle before = nullptr;
    EventHandle after = nullptr;
    std::optional<std::chrono::steady_clock::time_point> started;
  };

  /// Watches what is enqueued on the stream during its life. The stream is not capturing.
  class Watch {
   public:
    Watch(Context& context, StreamHandle stream, Work work);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    Context& context_;
    StreamHandle stream_;
    std::list<Watched> own_;
  };

  explicit Watchdog(Context& context) : context_(context) {}
  ~Watchdog();

  std::optional<Work> find_overdue(const Driver& driver);

 private:
  Context& context_;
  std::mutex mutex_;
  std::list<Watched> watched_;
  std::atomic<bool> is_in_use_{false};
};

}  // namespace cutwater::backend::cuda
