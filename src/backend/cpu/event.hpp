#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"
#include "backend/cpu/queue/queue.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cpu {

/// Holds the marker that a stream's queue gave when the event was last recorded.
class CpuEvent final : public Event {
 public:
  bool done() override {
    const std::shared_ptr<Marker> latest = marker();
    return !latest || is_reached(*latest);
  }

  void synchronize() override {
    if (const std::shared_ptr<Marker> latest = marker()) wait_for(*latest);
  }

  double seconds_since(Event& start) override {
    const std::shared_ptr<Marker> from = static_cast<CpuEvent&>(start).marker();
    const std::shared_ptr<Marker> to = marker();
    if (!from || !to || !is_reached(*from) || !is_reached(*to)) {
      throw ValueError("Both events must be recorded and done before the time between them is known.");
    }
    return std::chrono::duration<double>(to->time - from->time).count();
  }

  void* native_handle() override { return nullptr; }

  std::shared_ptr<Marker> marker() {
    const ForkSafeLock lock(mutex_);
    return marker_;
  }

  void set_marker(std::shared_ptr<Marker> marker) {
    const ForkSafeLock lock(mutex_);
    marker_ = std::move(marker);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Marker> marker_;
};

}  // namespace cutwater::backend::cpu
