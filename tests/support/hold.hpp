#pragma once

#include <atomic>
#include <memory>

#include "cutwater/stream.hpp"
#include "runtime/internals.hpp"
#include "support/sanitizer.hpp"

namespace cutwater::testing {

/// Holds back the work that is enqueued on a stream from now on, until it is released.
///
/// A GPU's driver may wait for every stream when it loads a kernel, pins memory or frees any, so do those
/// first.
class Hold {
 public:
  explicit Hold(const Stream& stream) {
    skip_under_sanitizer("The sanitizer waits at each launch, which on a held stream is for ever.");
    detail::StreamState& state = detail::Internals::state(stream);
    const std::lock_guard lock(state.device().lock);
    state.backend().call([released = released_] { released->wait(false); });
    state.count_operation();
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { release(); }

  void release() const {
    *released_ = true;
    released_->notify_all();
  }

 private:
  std::shared_ptr<std::atomic<bool>> released_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace cutwater::testing
