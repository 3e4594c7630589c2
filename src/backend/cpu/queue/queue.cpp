#include "backend/cpu/queue/queue.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <utility>

#include "backend/cpu/queue/thread_pool.hpp"
#include "core/best_effort.hpp"
#include "core/system/address_limit.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cpu {

/// Moves all the queues of the process along. One lock covers them, and is never held while work runs.
class Scheduler {
 public:
  /// It is never destroyed, because threads may outlive `main`.
  static Scheduler& instance() {
    static auto* const scheduler = new Scheduler;
    return *scheduler;
  }

  void add(const std::shared_ptr<Queue>& queue, Queue::Item item) {
    std::unique_lock lock(mutex_);
    queue->items_.push_back(std::move(item));
    advance(queue);
    serve_ready();
    if (queue->items_.size() <= Queue::full_length) return;
    // The caller has its device's lock and cannot be interrupted, so it is slowed and never stopped.
    about_to_block();
    changed_->wait_for(lock, poll_period, [&] { return has_room(*queue); });
  }

  bool is_reached(const Marker& marker) {
    const std::lock_guard lock(mutex_);
    serve_ready();
    return marker.reached;
  }

  bool is_idle(const Queue& queue) {
    const std::lock_guard lock(mutex_);
    serve_ready();
    return queue.items_.empty() && !queue.working_ && !queue.stalled_on_;
  }

  void wait_for(Marker& marker) {
    std::unique_lock lock(mutex_);
    if (!marker.reached) about_to_block();
    for (serve_ready(); !changed_->wait_for(lock, poll_period, [&] { return marker.reached; });
         serve_ready()) {
      if (!ready_.empty() && served_.empty() && !forking_) {
        require_addresses(least_room_for_a_thread, "start a thread for the CPU device");
        throw DeviceError(
            "The CPU device could not start a thread. Raise the limit on threads or on memory.");
      }
      lock.unlock();
      poll(marker);
      lock.lock();
    }
    // The failures after the first are most often its consequences.
    std::exception_ptr first;
    for (const std::shared_ptr<Failure>& failure : marker.failures) {
      if (!std::exchange(failure->reported, true) && !first) first = failure->error;
    }
    if (first) std::rethrow_exception(first);
  }

 private:
  static constexpr std::chrono::milliseconds poll_period{30};
  static constexpr std::chrono::seconds longest_fork_delay{5};
  static constexpr std::size_t most_failures = 64;

  void poll(const Marker& marker) {
    try {
      poll_interrupt();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      interrupt_work_before(marker);
      throw;
    }
  }

  static void interrupt_work_before(const Marker& marker) {
    std::set<const Marker*> seen;
    for (std::vector open{&marker}; !open.empty();) {
      const Marker* const end = open.back();
      open.pop_back();
      if (end->reached || !seen.insert(end).second) continue;
      if (end->queue->interrupt_running_) end->queue->interrupt_running_(true);
      for (const Queue::Item& item : end->queue->items_) {
        if (item.waits) open.push_back(item.marker.get());
        if (item.marker.get() == end) break;
        if (item.interrupt) item.interrupt(false);
      }
    }
  }

  static void add_failure(Queue& queue, const std::shared_ptr<Failure>& failure) {
    std::erase_if(queue.failures_, [&](const auto& known) { return known->reported || known == failure; });
    if (!failure->reported && queue.failures_.size() < most_failures) queue.failures_.push_back(failure);
  }

  /// Passes the markers at the front of a queue, and gives the queues that this sets free.
  void pass_markers(const std::shared_ptr<Queue>& queue, std::vector<std::shared_ptr<Queue>>& freed) {
    for (auto& items = queue->items_; !items.empty() && items.front().marker; items.pop_front()) {
      const std::shared_ptr<Marker>& marker = items.front().marker;
      if (!items.front().waits) {
        marker->reached = true;
        marker->time = std::chrono::steady_clock::now();
        marker->failures = queue->failures_;
        marker->queue = nullptr;
        for (std::shared_ptr<Queue>& waiter : std::exchange(marker->waiters, {})) {
          waiter->stalled_on_ = nullptr;
          freed.push_back(std::move(waiter));
        }
        changed_->notify_all();
      } else if (marker->reached) {
        for (const std::shared_ptr<Failure>& failure : marker->failures) add_failure(*queue, failure);
      } else {
        marker->waiters.push_back(queue);
        queue->stalled_on_ = marker;
        return;
      }
    }
  }

  /// Takes a queue, and those that wait for it, as far as they go without running any work.
  void advance(const std::shared_ptr<Queue>& first) {
    std::vector<std::shared_ptr<Queue>> open;
    for (std::shared_ptr<Queue> queue = first;; open.pop_back()) {
      if (!queue->working_ && !queue->stalled_on_) {
        pass_markers(queue, open);
        if (has_work(*queue) && !queue->served_) ready_.insert(queue);
      }
      if (open.empty()) return;
      queue = std::move(open.back());
    }
  }

  /// Room for several items at once saves waking the caller for each.
  static bool has_room(const Queue& queue) { return queue.items_.size() + 256 <= Queue::full_length; }

  static bool has_work(const Queue& queue) { return !queue.items_.empty() && !queue.items_.front().marker; }

  void serve_ready() {
    while (!ready_.empty() && !forking_) {
      const std::shared_ptr<Queue> queue = *ready_.begin();
      bool started = false;
      best_effort([&] { started = try_in_background([this, queue] { serve(queue); }); });
      if (!started) return;
      queue->served_ = true;
      served_.insert(ready_.extract(ready_.begin()));
    }
  }

  void serve(const std::shared_ptr<Queue>& queue) {
    std::unique_lock lock(mutex_);
    while (has_work(*queue) && !forking_) {
      std::function<void()> work = std::move(queue->items_.front().work);
      queue->interrupt_running_ = std::move(queue->items_.front().interrupt);
      const bool had_room = has_room(*queue);
      queue->items_.pop_front();
      if (!had_room && has_room(*queue)) changed_->notify_all();
      queue->working_ = true;
      lock.unlock();
      std::exception_ptr error;
      try {
        work();
      } catch (const std::bad_alloc&) {
        release_address_reserve();  // Nobody could catch a failure to note this one.
        error = std::current_exception();
      } catch (...) {
        error = std::current_exception();
      }
      work = nullptr;
      lock.lock();
      finish_work(queue, error);
      serve_ready();
    }
    dismiss(queue);
    if (forking_) changed_->notify_all();
  }

  void finish_work(const std::shared_ptr<Queue>& queue, const std::exception_ptr& error) {
    if (error) add_failure(*queue, std::make_shared<Failure>(Failure{error}));
    queue->interrupt_running_ = nullptr;
    queue->working_ = false;
    advance(queue);
  }

  void dismiss(const std::shared_ptr<Queue>& queue) {
    queue->served_ = false;
    served_.erase(queue);
    advance(queue);
  }

  // A fork waits for the work that is running, and starts no more. Both processes then go on from there.
  void pause() {
    std::unique_lock lock(mutex_);
    forking_ = true;
    changed_->wait_for(lock, longest_fork_delay, [&] { return served_.empty(); });
  }

  void resume() {
    const std::lock_guard lock(mutex_);
    forking_ = false;
    serve_ready();
  }

  void restart() {
    const std::lock_guard lock(mutex_);
    forget_pool_threads();
    changed_ = new std::condition_variable;  // The old one counts waiters that the child does not have.
    forking_ = false;
    for (const std::shared_ptr<Queue>& queue : std::exchange(served_, {})) {
      if (queue->working_) {
        finish_work(queue,
                    std::make_exception_ptr(DeviceError(
                        "The process forked in the middle of work on the CPU device, which the child cannot "
                        "finish. Synchronize before forking.")));
      }
      dismiss(queue);
    }
  }

  std::mutex mutex_;
  std::condition_variable* changed_ = new std::condition_variable;
  std::set<std::shared_ptr<Queue>> ready_;  // They have work, and no thread yet.
  std::set<std::shared_ptr<Queue>> served_;
  bool forking_ = false;

  static const ForkHandlers pausing;
  static const ForkHandlers locking;
};

const ForkHandlers Scheduler::pausing(
    ForkHandlers::Stage::work, [] { instance().pause(); }, [] { instance().resume(); },
    [] { instance().restart(); });

const ForkHandlers Scheduler::locking(
    ForkHandlers::Stage::last, [] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
    [] { instance().mutex_.unlock(); });

bool is_reached(const Marker& marker) { return Scheduler::instance().is_reached(marker); }

void wait_for(Marker& marker) { Scheduler::instance().wait_for(marker); }

void Queue::push(std::function<void()> work, Interrupt interrupt) {
  Scheduler::instance().add(shared_from_this(), {std::move(work), std::move(interrupt)});
}

std::shared_ptr<Marker> Queue::mark() {
  auto marker = std::make_shared<Marker>();
  marker->queue = shared_from_this();
  Scheduler::instance().add(shared_from_this(), {.marker = marker});
  return marker;
}

bool Queue::is_idle() const { return Scheduler::instance().is_idle(*this); }

void Queue::stall_until(std::shared_ptr<Marker> marker) {
  Scheduler::instance().add(shared_from_this(), {.marker = std::move(marker), .waits = true});
}

}  // namespace cutwater::backend::cpu
