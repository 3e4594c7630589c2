#include "runtime/transfer/staging.hpp"

#include <chrono>
#include <thread>

#include "core/numbers/rounding.hpp"
#include "core/system/threads.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

void Staging::Lease::note_use(StreamState& stream) const { segment_->history.record(stream.latest(), false); }

void Staging::Lease::reset() noexcept {
  if (segment_ == nullptr) return;
  const std::lock_guard lock(device_->lock);
  --std::exchange(segment_, nullptr)->leases;
}

bool Staging::try_take(Lease& lease, std::size_t bytes) {
  bytes = round_up(bytes, 256);
  const std::lock_guard lock(device_.lock);
  if (generation_ != fork_generation()) {
    generation_ = fork_generation();
    // In a forked child, a GPU's pinned memory is either missing or still the parent's.
    for (Ring* ring : {&small_, &large_}) *ring = {ring->segment_bytes};
  }
  Segment* segment = find_room(bytes <= small_.segment_bytes / 4 ? small_ : large_, bytes);
  if (segment == nullptr) return false;
  lease.device_ = &device_;
  lease.segment_ = segment;
  lease.memory_ = segment->memory + segment->used;
  segment->used += bytes;
  ++segment->leases;
  return true;
}

// It polls, since there is no telling which segment will come free first: each may be behind another stream.
void Staging::take(Lease& lease, std::size_t bytes) {
  for (int round = 1; !try_take(lease, bytes); ++round) {
    about_to_block();
    if (round % 256 == 0) poll_interrupt();
    if (round < 1024) {
      std::this_thread::yield();
    } else {
      sleep_briefly(std::chrono::microseconds(100));
    }
  }
}

Staging::Segment* Staging::find_room(Ring& ring, std::size_t bytes) {
  // Asking the segment that has just filled comes first, because asking marks the stream where it now ends.
  for (std::size_t step = 0; step < ring.segments.size(); ++step) {
    const std::size_t index = (ring.current + step) % ring.segments.size();
    Segment& segment = ring.segments[index];
    if (segment.used + bytes > ring.segment_bytes) {
      if (segment.leases != 0 || !segment.history.ended()) continue;
      segment.used = 0;
    }
    ring.current = index;
    return &segment;
  }
  return ring.pinned < segments_per_ring ? &grow(ring) : nullptr;
}

Staging::Segment& Staging::grow(Ring& ring) {
  ++ring.pinned;
  void* memory = nullptr;
  try {
    const Unlocked unlocked(device_.lock);
    memory = device_.backend().allocate_pinned(ring.segment_bytes);
  } catch (...) {
    --ring.pinned;
    throw;
  }
  ring.current = ring.segments.size();
  return ring.segments.emplace_back(Segment{.memory = static_cast<std::byte*>(memory)});
}

}  // namespace cutwater::detail
