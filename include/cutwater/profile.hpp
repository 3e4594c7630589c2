#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cutwater/device.hpp"

namespace cutwater {

/// The runs of one kernel, or the copies of one kind.
struct ProfileRow {
  std::string name;
  std::size_t calls = 0;
  double seconds = 0;
  std::uint64_t bytes = 0;  ///< Of the arrays that the calls named. A copy within a device names two.

  double bytes_per_second() const noexcept { return seconds > 0 ? static_cast<double>(bytes) / seconds : 0; }
};

/// Times each kernel, copy and replay that any thread enqueues on a device, from when it is made until `end`.
class Profile {
 public:
  /// Synchronizes first. Throws ValueError if the device is being profiled already.
  explicit Profile(const Device& device = Device::current());
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// Synchronizes, and stops. The rest throw ValueError before this.
  void end();

  /// The longest first.
  std::vector<ProfileRow> rows() const;
  std::string table() const;

  /// JSON in the Trace Event format, which Perfetto opens: a track for each stream, and for each thread's
  /// ranges.
  std::string timeline() const;

 private:
  struct State;
  const State& ended() const;

  std::unique_ptr<State> state_;
};

/// Names a stretch of this thread's time while it exists: for Nsight, through NVTX, and for a Profile.
class Range {
 public:
  explicit Range(std::string name);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();

 private:
  std::string name_;
  double start_;
};

}  // namespace cutwater
