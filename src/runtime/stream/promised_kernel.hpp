#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "backend/backend.hpp"

namespace cutwater::detail {

/// A kernel that another thread is compiling and loading. It needs no lock.
class PromisedKernel {
 public:
  struct Loaded {
    std::shared_ptr<backend::Module> module;
    backend::Function* function = nullptr;
  };

  /// It counts as being built from now on, so `start` must follow. `build` must not take a device's lock.
  explicit PromisedKernel(std::function<Loaded()> build);

  /// Builds it on a new thread, which holds up a fork and an exit. It fails if there is no such thread.
  static void start(const std::shared_ptr<PromisedKernel>& kernel) noexcept;

  bool is_building() const noexcept;

  /// Null while it is being built, and if that failed.
  backend::Function* function() const noexcept { return function_; }

  /// After a failure, builds it on this thread, and throws what that does.
  void build_again();

 private:
  static constexpr unsigned nowhere = ~0U;

  void build();

  std::function<Loaded()> build_;
  std::shared_ptr<backend::Module> module_;
  std::atomic<backend::Function*> function_{nullptr};
  std::atomic<unsigned> building_in_;  // The fork generation of the process whose thread is building it.
};

}  // namespace cutwater::detail
