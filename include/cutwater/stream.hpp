#pragma once

#include <functional>
#include <utility>

#include "cutwater/device.hpp"

namespace cutwater {

class Event;

/// An in-order queue of work on one device. A copy names the same queue.
///
/// Streams have no order with each other or with CUDA's default stream, except that work always waits
/// for earlier work on the same memory. Dropping a stream does not wait, and its work still runs.
class Stream {
 public:
  /// A new stream on the current device.
  Stream();

  /// As in CUDA, a lower `priority` is more urgent. One outside the device's range becomes the nearest in it.
  explicit Stream(const Device& device, int priority = 0);

  /// The stream of this thread's innermost StreamScope on the device, else the device's default stream.
  static Stream current();
  static Stream current(const Device& device);

  /// Wraps a `CUstream` or `cudaStream_t`, which must outlive the result and its copies.
  static Stream adopt(void* handle, const Device& device);

  /// The `CUstream`, or null on the CPU device. In a Capture, it is the one that is being recorded.
  void* native_handle() const;

  int priority() const;

  Device device() const noexcept;

  /// Evaluates this stream's deferred results that are held and that nothing consumes, then waits.
  void synchronize() const;

  /// Makes later work on this stream wait for the event's latest record. The host does not wait, unless
  /// the event was recorded on another kind of device.
  void wait(const Event& event) const;

  /// Runs `callback` on another thread, after the work so far and before any later. It may not use a device.
  /// An exception from it is printed. After a fault on a GPU it may never run.
  void call(std::function<void()> callback) const;

  friend bool operator==(const Stream&, const Stream&) = default;

 private:
  friend detail::Internals;
  explicit Stream(detail::Ref<detail::StreamState> state) : state_(std::move(state)) {}

  detail::Ref<detail::StreamState> state_;
};

/// Makes a stream and its device current on this thread while it exists. The same thread must destroy it.
class StreamScope {
 public:
  explicit StreamScope(Stream stream);
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

 private:
  Stream stream_;
};

}  // namespace cutwater
