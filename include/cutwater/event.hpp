#pragma once

#include <memory>

#include "cutwater/stream.hpp"

namespace cutwater {

/// A point in a stream. A copy names the same event. One that was never recorded is done.
class Event {
 public:
  Event();

  /// Evaluates the stream's deferred results that are held and that nothing consumes, then marks its end.
  void record(const Stream& stream = Stream::current()) const;

  /// Whether the work before the latest record has ended. It does not wait.
  bool done() const;

  void synchronize() const;

  /// Waits for both events, and gives the device's time between them.
  double seconds_since(const Event& start) const;

  /// The `CUevent` of the latest record, which lasts until the next. Null before the first, and on the CPU
  /// device.
  void* native_handle() const;

 private:
  friend Stream;
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace cutwater
