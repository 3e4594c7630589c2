#include "runtime/measure/timeline.hpp"

#include <algorithm>
#include <chrono>

#include "core/best_effort.hpp"

namespace cutwater::detail {
namespace {

/// Beyond this many, the spans that have ended give their events back.
constexpr std::size_t most_pending = 256;

template <class T>
std::size_t position_in(std::vector<T>& known, const std::type_identity_t<T>& item) {
  auto found = std::ranges::find(known, item);
  if (found == known.end()) found = known.insert(found, item);
  return found - known.begin();
}

}  // namespace

double host_seconds() noexcept {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// An idle stream reaches its event at once, which ties the device's clock to the host's.
Timeline::Timeline(DeviceState& device) : device_(device), origin_(device.backend().create_event(true)) {
  const std::unique_ptr<backend::Stream> idle = device.backend().create_stream();
  idle->record(*origin_);
  origin_->synchronize();
  host_origin_ = host_seconds();
}

void Timeline::begin(StreamState& stream, Activity activity) {
  while (pending_.size() > most_pending && pending_.front().end->done()) collect_oldest();
  Pending next{
      {.activity = std::move(activity), .track = position_in(streams_, &stream)}, take_event(), take_event()};
  stream.backend().record(*next.start);
  open_ = std::move(next);
}

void Timeline::end(StreamState& stream) noexcept {
  if (!open_) return;
  best_effort([&] {
    stream.backend().record(*open_->end);
    pending_.push_back(std::move(*open_));
  });
  open_.reset();
}

void Timeline::add_range(const HostRange& range) {
  const double start = std::max(range.start, host_origin_);
  if (range.end < start) return;
  const std::size_t track = position_in(threads_, range.thread);
  spans_.push_back({{range.name}, true, track, start - host_origin_, range.end - start});
}

std::vector<Timeline::Span> Timeline::finish() {
  while (!pending_.empty()) {
    pending_.front().end->synchronize();
    collect_oldest();
  }
  std::ranges::stable_sort(spans_, {}, &Span::start);
  return std::move(spans_);
}

Timeline::Event Timeline::take_event() {
  if (spare_events_.empty()) return device_.backend().create_event(true);
  Event event = std::move(spare_events_.back());
  spare_events_.pop_back();
  return event;
}

void Timeline::collect_oldest() {
  Pending& oldest = pending_.front();
  oldest.span.start = oldest.start->seconds_since(*origin_);
  oldest.span.seconds = oldest.end->seconds_since(*oldest.start);
  spans_.push_back(std::move(oldest.span));
  spare_events_.push_back(std::move(oldest.start));
  spare_events_.push_back(std::move(oldest.end));
  pending_.pop_front();
}

}  // namespace cutwater::detail
