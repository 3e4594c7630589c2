#pragma once

#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/device/device_state.hpp"
#include "runtime/measure/activity.hpp"

namespace cutwater::detail {

/// The host's steady clock, in seconds.
double host_seconds() noexcept;

/// Times a device's operations, each between two events. Everything here needs the device's lock.
class Timeline {
 public:
  struct Span {
    Activity activity;
    bool on_host = false;
    std::size_t track = 0;  ///< A stream, or on the host a thread, by order of appearance.
    double start = 0;       ///< Since the timeline's own.
    double seconds = 0;
  };

  /// Its times are by `host_seconds`.
  struct HostRange {
    std::string name;
    std::thread::id thread;
    double start = 0;
    double end = 0;
  };

  /// It waits for an event, so call it without the lock.
  explicit Timeline(DeviceState& device);

  /// `end` does nothing unless a span is open.
  void begin(StreamState& stream, Activity activity);
  void end(StreamState& stream) noexcept;

  /// It keeps the part that lies within the timeline.
  void add_range(const HostRange& range);

  /// All the spans, by their starts. It waits for them, so call it without the lock, once no more can come.
  std::vector<Span> finish();

 private:
  using Event = std::unique_ptr<backend::Event>;

  struct Pending {
    Span span;
    Event start;
    Event end;
  };

  Event take_event();
  void collect_oldest();

  DeviceState& device_;
  Event origin_;
  double host_origin_;
  std::vector<const StreamState*> streams_;
  std::vector<std::thread::id> threads_;
  std::optional<Pending> open_;
  std::deque<Pending> pending_;
  std::vector<Event> spare_events_;
  std::vector<Span> spans_;
};

}  // namespace cutwater::detail
