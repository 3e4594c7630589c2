#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>

namespace cutwater::backend::cuda {

/// The latest kernels launched on a GPU. The driver tells of a fault at some later call, and never says whose
/// it was. Array kernels are kept apart, since they often come in between and are seldom to blame.
class Suspects {
 public:
  /// `name` must stay valid until it is forgotten.
  void note(const std::string& name, bool is_users) noexcept {
    constexpr auto relaxed = std::memory_order_relaxed;
    if (!is_users) return array_kernel_.store(&name, std::memory_order_release);
    const unsigned latest = latest_.load(relaxed);
    if (users_[latest].load(relaxed) == &name) return;
    const unsigned next = (latest + 1) % remembered;
    users_[next].store(&name, std::memory_order_release);
    latest_.store(next, relaxed);
  }

  void forget(const std::string& name) noexcept;

  /// Sentences for a fault's report, each after a space.
  std::string describe();

 private:
  using Slot = std::atomic<const std::string*>;
  static constexpr unsigned remembered = 4;

  std::array<Slot, remembered> users_{};
  std::atomic<unsigned> latest_{0};
  Slot array_kernel_{nullptr};
  std::mutex mutex_;  // Keeps a name valid while a report reads it.
};

}  // namespace cutwater::backend::cuda
