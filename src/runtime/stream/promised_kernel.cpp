#include "runtime/stream/promised_kernel.hpp"

#include <future>
#include <thread>

#include "core/best_effort.hpp"
#include "core/threads/exit_guard.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::detail {

PromisedKernel::PromisedKernel(std::function<Loaded()> build)
    : build_(std::move(build)), building_in_(fork_generation()) {}

void PromisedKernel::start(const std::shared_ptr<PromisedKernel>& kernel) noexcept {
  const bool has_started = best_effort([&] {
    std::promise<void> guarded;
    std::future<void> is_guarded = guarded.get_future();
    std::thread([kernel = kernel, guarded = std::move(guarded)]() mutable {
      best_effort([&] {
        std::promise<void> answer = std::move(guarded);  // If a guard throws, this breaks it.
        const ForkGuard no_fork;
        const ExitGuard no_exit;
        answer.set_value();
        const std::shared_ptr<PromisedKernel> own = std::move(kernel);  // It may be the last, and unload it.
        own->build();
      });
    }).detach();
    is_guarded.get();
  });
  if (!has_started) kernel->building_in_ = nowhere;
}

bool PromisedKernel::is_building() const noexcept { return building_in_ == fork_generation(); }

void PromisedKernel::build_again() {
  if (building_in_.exchange(fork_generation()) != fork_generation()) build();
}

void PromisedKernel::build() {
  try {
    if (function_ == nullptr) {
      Loaded loaded = build_();
      module_ = std::move(loaded.module);
      function_ = loaded.function;
    }
  } catch (...) {
    building_in_ = nowhere;
    throw;
  }
  building_in_ = nowhere;
}

}  // namespace cutwater::detail
