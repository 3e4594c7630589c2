#include "runtime/stream/backlog.hpp"

#include <chrono>
#include <optional>
#include <vector>

#include "core/system/threads.hpp"
#include "core/threads/exit_guard.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {
namespace {

/// A program records about this many launches during one compile. Each keeps at most 4 KB.
constexpr std::size_t most_items = 16384;

/// Far more than the driver takes to load and launch the library's kernels.
constexpr std::size_t room_for_code = std::size_t{512} << 20;

}  // namespace

// The CPU device checks each launch against the extents that its arrays have when it is enqueued. Beside
// other streams, and on the slow path, each operation is followed by an event.
bool Backlog::accepts(const StreamState& stream) const noexcept {
  if (device_.kind() != DeviceKind::cuda || SlowPath::any() || !stream.is_alone() || is_exiting())
    return false;
  if (is_empty()) return true;
  const PromisedKernel* const next = items_.front().kernel.get();
  const bool has_failed = next != nullptr && !next->is_building() && next->function() == nullptr;
  return is_for(stream) && items_.size() < most_items && !has_failed;
}

bool Backlog::leaves_room(std::size_t bytes) const {
  return device_.backend().free_memory() >= bytes + room_for_code;
}

void Backlog::add(StreamState& stream, Enqueue enqueue) {
  items_.push_back({std::move(enqueue)});
  stream_ = &stream;
}

void Backlog::add(StreamState& stream, const backend::Launch& launch,
                  std::shared_ptr<PromisedKernel> kernel) {
  add(stream, [kept = launch, promise = kernel.get(),
               parameters = std::vector(launch.parameters.begin(), launch.parameters.end())](
                  backend::Stream& target) mutable {
    if (promise != nullptr) kept.function = promise->function();
    kept.parameters = parameters;
    target.launch(kept);
  });
  items_.back().kernel = std::move(kernel);
}

bool Backlog::advance() {
  for (; !items_.empty(); items_.pop_front()) {
    const Item& item = items_.front();
    if (item.kernel && item.kernel->function() == nullptr) return false;
    about_to_block();  // The driver's queue may fill.
    item.enqueue(*stream_->stream_);
  }
  stream_ = nullptr;
  return true;
}

void Backlog::send_all(bool may_unlock) {
  while (!advance()) {
    const std::shared_ptr<PromisedKernel> kernel = items_.front().kernel;
    std::optional<Unlocked> unlocked;
    if (may_unlock) unlocked.emplace(device_.lock);
    while (kernel->is_building()) {
      sleep_briefly(std::chrono::microseconds(200));
      if (may_unlock) poll_interrupt();
    }
    kernel->build_again();
  }
}

}  // namespace cutwater::detail
