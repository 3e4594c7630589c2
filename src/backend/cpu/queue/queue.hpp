#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace cutwater::backend::cpu {

class Queue;

/// What work has thrown. Every later wait shares it, and the first one to end reports it.
struct Failure {
  std::exception_ptr error;
  bool reported = false;
};

/// A point in a queue. The functions below guard its fields.
struct Marker {
  bool reached = false;
  std::chrono::steady_clock::time_point time;
  std::vector<std::shared_ptr<Failure>> failures;
  std::shared_ptr<Queue> queue;                 ///< Until it is reached.
  std::vector<std::shared_ptr<Queue>> waiters;  ///< Queues that are stalled on it.
};

bool is_reached(const Marker& marker);

/// Blocks until `marker` is reached, and throws the first unreported failure before it. If the user
/// interrupts the wait, so is the work ahead of the marker.
void wait_for(Marker& marker);

/// Work that runs in order, on a thread of the pool. A queue has a thread only while it has work to do.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  /// Adding to a longer queue waits a while for room, so that a loop which outruns the device keeps to steady
  /// memory.
  static constexpr std::size_t full_length = 16384;

  /// Tells work, which may have begun, that a wait for it was interrupted. It is called on another thread,
  /// and must not block.
  using Interrupt = std::function<void(bool is_running)>;

  void push(std::function<void()> work, Interrupt interrupt = {});
  std::shared_ptr<Marker> mark();
  void stall_until(std::shared_ptr<Marker> marker);
  bool is_idle() const;

 private:
  friend class Scheduler;

  /// Work, or else a marker to reach or to wait for.
  struct Item {
    std::function<void()> work;
    Interrupt interrupt;
    std::shared_ptr<Marker> marker;
    bool waits = false;
  };

  std::deque<Item> items_;
  std::vector<std::shared_ptr<Failure>> failures_;
  Interrupt interrupt_running_;
  std::shared_ptr<Marker> stalled_on_;
  bool served_ = false;   // A thread is on its way to it, or at it.
  bool working_ = false;  // That thread is inside an item's work.
};

}  // namespace cutwater::backend::cpu
