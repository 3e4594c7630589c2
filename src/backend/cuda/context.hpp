#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/replayer.hpp"
#include "backend/cuda/suspects.hpp"
#include "backend/cuda/watchdog.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::backend::cuda {

/// One GPU's primary context, and the meaning of the failures that it reports. It is retained on first use
/// and never released, since the last release would destroy what objects that outlive `main` still name.
class Context {
 public:
  /// Makes the context current while it exists. Afterwards the thread has what it had, except that the
  /// first GPU's context stays on a thread that had none, so that the next call has nothing to set. CUDA's
  /// runtime would choose that one too, where any other would change the runtime's current device.
  class Scope {
   public:
    explicit Scope(Context& context) : context_(context) {
      ContextHandle current = nullptr;
      if (context.is_lost() || context.driver_.context_get(&current) != Status::success ||
          current == nullptr || current != context.handle_.load(std::memory_order_acquire)) [[unlikely]] {
        displaced_ = context.enter();
      }
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (displaced_) [[unlikely]] {
        context_.driver_.context_set(*displaced_);
      }
    }

   private:
    Context& context_;
    std::optional<ContextHandle> displaced_;
  };

  /// A Scope for allocating, loading and querying, which would otherwise spoil a capture that another library
  /// has open anywhere in the process.
  class RelaxedScope : Scope {
   public:
    explicit RelaxedScope(Context& context) : Scope(context), driver_(context.driver_) {
      driver_.capture_mode_exchange(&mode_);
    }
    ~RelaxedScope() { driver_.capture_mode_exchange(&mode_); }

   private:
    const Driver& driver_;
    CaptureMode mode_ = CaptureMode::relaxed;
  };

  Context(const Driver& driver, int ordinal);

  const Driver& driver() const noexcept { return driver_; }
  const Properties& properties() const noexcept { return properties_; }
  int ordinal() const noexcept { return ordinal_; }

  /// Null until a Scope has been entered.
  ContextHandle handle() const noexcept { return handle_.load(std::memory_order_acquire); }

  /// Throws unless `status` is success. `action` completes "cuda:0 could not ...".
  void check(Status status, const char* action) {
    if (status != Status::success) [[unlikely]] {
      fail(status, action);
    }
  }

  /// Throws if `status` says that a kernel has faulted: KernelFault the first time, then DeviceError.
  void check_for_fault(Status status);

  /// Throws as for a fault if a kernel has passed the time limit. It needs a RelaxedScope.
  void check_time_limit();
  Watchdog& watchdog() noexcept { return watchdog_; }

  Replayer& replayer() noexcept { return replayer_; }
  void forget_replays() noexcept {
    if (!inherited()) replayer_.forget();
  }

  /// Calls a driver function in this context, and checks its status.
  template <class... Parameters, class... Arguments>
  void call(const char* action, Status (*function)(Parameters...), Arguments... arguments) {
    const Scope scope(*this);
    check(function(arguments...), action);
  }

  template <class... Parameters, class... Arguments>
  void call_relaxed(const char* action, Status (*function)(Parameters...), Arguments... arguments) {
    const RelaxedScope scope(*this);
    check(function(arguments...), action);
  }

  /// Lets this GPU reach `peer`'s memory directly, where the machine allows it. `peer` has been started.
  void reach(const Context& peer);

  /// Gives a resource back. It cannot fail usefully: the driver may be shutting down or the context ruined,
  /// and a forked child must leave its parent's resources alone.
  template <class Handle>
  void release(Status (*function)(Handle), Handle resource) noexcept {
    ContextHandle current = nullptr;
    if (is_lost() || driver_.context_get(&current) != Status::success) return;
    if (current != handle() && driver_.context_set(handle()) != Status::success) return;
    CaptureMode mode = CaptureMode::relaxed;
    driver_.capture_mode_exchange(&mode);
    function(resource);
    driver_.capture_mode_exchange(&mode);
    if (current != handle()) driver_.context_set(current);
  }

  /// Remembers a kernel for a fault's report. `name` must stay valid until it is forgotten.
  void note_launch(const std::string& name, bool is_users) noexcept { suspects_.note(name, is_users); }
  void forget_launch(const std::string& name) noexcept {
    if (!inherited()) suspects_.forget(name);
  }

 private:
  bool inherited() const noexcept { return fork_generation() != generation_; }

  /// Many of the driver's calls would wait for an endless kernel, so none is made after one.
  bool is_lost() const noexcept { return inherited() || is_overdue_.load(std::memory_order_relaxed); }

  /// Makes the context current, and returns the one to put back, if any.
  std::optional<ContextHandle> enter();
  [[noreturn]] void fail(Status status, const char* action);
  [[noreturn]] void report_fault(const char* kind, const std::string& description);

  const Driver driver_;
  const int ordinal_;
  const unsigned generation_ = fork_generation();
  int device_ = 0;
  std::atomic<ContextHandle> handle_{nullptr};
  std::atomic<bool> is_overdue_{false};
  Suspects suspects_;
  Properties properties_;

  std::mutex mutex_;
  std::string fault_;  ///< Empty until a fault has been noticed.
  std::atomic<bool> fault_reported_{false};
  std::vector<int> peers_tried_;
  // Last, since their events and graphs need the rest as they end.
  Watchdog watchdog_{*this};
  Replayer replayer_{*this};
};

/// The context of one of this backend's devices.
Context& context_of(Device& device) noexcept;

}  // namespace cutwater::backend::cuda
