#pragma once

#include <cstddef>
#include <deque>

#include "core/threads/fork.hpp"
#include "runtime/history.hpp"

namespace cutwater::detail {

/// The pinned memory that a device's transfers pass through: at most 66 MB, pinned as it is first needed.
/// Ranges are cut from a segment until it is full, and the segment is used again when all their work has
/// ended.
class Staging {
  struct Segment {
    std::byte* memory = nullptr;
    std::size_t used = 0;
    int leases = 0;
    History history;
  };

 public:
  static constexpr std::size_t largest_lease = 8 << 20;

  /// A range that the host may use until this ends, and the stream for longer, through `note_use`.
  class Lease {
   public:
    Lease() = default;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { reset(); }

    std::byte* memory() const noexcept { return memory_; }
    explicit operator bool() const noexcept { return segment_ != nullptr; }

    /// Says that the stream's latest operation uses the range. It needs the device's lock.
    void note_use(StreamState& stream) const;

    void reset() noexcept;

   private:
    friend Staging;

    DeviceState* device_ = nullptr;
    Segment* segment_ = nullptr;
    std::byte* memory_ = nullptr;
  };

  explicit Staging(DeviceState& device) : device_(device) {}

  /// Each fills an empty `lease` with `bytes` bytes. `take` waits while all the memory is in use, so a thread
  /// that holds a lease already may only try.
  bool try_take(Lease& lease, std::size_t bytes);
  void take(Lease& lease, std::size_t bytes);

 private:
  static constexpr std::size_t segments_per_ring = 8;

  struct Ring {
    std::size_t segment_bytes;
    std::deque<Segment> segments;
    std::size_t current = 0;
    std::size_t pinned = 0;  // Counts those that are being pinned, too.
  };

  Segment* find_room(Ring& ring, std::size_t bytes);
  Segment& grow(Ring& ring);

  DeviceState& device_;
  unsigned generation_ = fork_generation();
  Ring small_{256 << 10};  // Apart, so that a program with small arrays pins little, and starts sooner.
  Ring large_{largest_lease};
};

}  // namespace cutwater::detail
