#include "runtime/stream_state.hpp"

#include <algorithm>

#include "core/best_effort.hpp"
#include "runtime/device_state.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

StreamState::StreamState(DeviceState& device, std::unique_ptr<backend::Stream> stream)
    : device_(device), stream_(std::move(stream)) {}

Use StreamState::count_operation() noexcept {
  ++enqueued_;
  if (!counted_) {
    counted_ = true;
    ++device_.streams_in_use_;
  }
  // With a mark after each operation, another stream's wait takes in no unrelated later work.
  if (device_.streams_in_use_ > 1) best_effort([this] { add_mark(); });
  return latest();
}

bool StreamState::reached(std::uint64_t ticket) {
  if (ticket <= completed_) return true;
  const Mark& mark = mark_after(ticket);
  if (!mark.event->done()) return false;
  complete(mark.ticket);
  return true;
}

void StreamState::follow(const Use& use) {
  if (use.ticket <= use.stream->completed_) return;
  auto known = std::ranges::find(followed_, use.stream, &Use::stream);
  if (known == followed_.end()) known = followed_.insert(known, {use.stream, 0});
  if (use.ticket <= known->ticket) return;
  const Mark& mark = use.stream->mark_after(use.ticket);
  stream_->wait(*mark.event);
  known->ticket = mark.ticket;
}

void StreamState::wait_until(std::uint64_t ticket) {
  if (ticket <= completed_) return;
  const Mark mark = mark_after(ticket);
  {
    const Unlocked unlocked(device_.lock);
    mark.event->synchronize();
  }
  complete(mark.ticket);
}

void StreamState::wait_all() {
  const std::uint64_t ticket = enqueued_;
  const std::shared_ptr<backend::Stream> stream = stream_;
  {
    const Unlocked unlocked(device_.lock);
    stream->synchronize();
  }
  complete(ticket);
  device_.release_retired();
}

void StreamState::evaluate_deferred() {
  std::vector<Ref<Storage>> results;
  for (const Link<Storage>* link = deferred; link != nullptr; link = link->next()) {
    Storage* storage = link->owner();
    if (storage->readers == nullptr && storage->retain_if_alive())
      results.push_back(Ref<Storage>::adopt(storage));
  }
  for (; !results.empty(); results.pop_back()) {
    if (results.back()->deferred) results.back()->evaluate();
  }
}

void StreamState::dispose() noexcept {
  const std::lock_guard lock(device_.lock);
  --device_.streams_in_use_;
  best_effort([this] {
    if (adopted_) {
      // Its owner may now destroy the stream, so the numbering carries on in one of our own.
      std::unique_ptr<backend::Stream> successor = device_.backend().create_stream();
      add_mark();
      successor->wait(*marks_.back().event);
      stream_ = std::move(successor);
      adopted_ = false;
    }
    device_.idle_streams_.push_back(this);
  });
}

const StreamState::Mark& StreamState::mark_after(std::uint64_t ticket) {
  if (marks_.empty() || marks_.back().ticket < ticket) add_mark();
  return *std::ranges::lower_bound(marks_, ticket, {}, &Mark::ticket);
}

void StreamState::add_mark() {
  if (marks_.size() > queue_depth) retire_oldest_mark();
  if (spare_events_.empty()) spare_events_.push_back(device_.backend().create_event(false));
  stream_->record(*spare_events_.back());
  marks_.push_back({enqueued_, std::move(spare_events_.back())});
  spare_events_.pop_back();
}

void StreamState::complete(std::uint64_t ticket) {
  completed_ = std::max(completed_, ticket);
  while (!marks_.empty() && marks_.front().ticket <= completed_) retire_oldest_mark();
}

void StreamState::retire_oldest_mark() {
  // An event that a thread is waiting on must not be recorded again.
  if (marks_.front().event.use_count() == 1) spare_events_.push_back(std::move(marks_.front().event));
  marks_.pop_front();
}

}  // namespace cutwater::detail
