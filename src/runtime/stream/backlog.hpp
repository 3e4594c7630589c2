#pragma once

// Work that waits on the host for its kernels to be compiled.
//
// A flush that nobody asked for, such as the cut of a long loop, need not stop the program for a compile. Its
// launches are numbered and ordered as any others are, and kept here. The program meanwhile records its next
// lines, whose kernels then compile beside the first ones. So the backlog changes when work reaches the
// driver, and never what that work is.
//
// A device's backlog is the tail of one stream. Nothing else reaches that stream before the backlog has been
// sent, and no work in it counts as ended. Everything here needs the device's lock.

#include <deque>
#include <functional>
#include <memory>

#include "cutwater/detail/ref.hpp"
#include "runtime/stream/promised_kernel.hpp"

namespace cutwater::detail {

class Backlog {
 public:
  using Enqueue = std::function<void(backend::Stream&)>;

  explicit Backlog(DeviceState& device) : device_(device) {}

  bool is_empty() const noexcept { return stream_ == nullptr; }
  bool is_for(const StreamState& stream) const noexcept { return stream_ == &stream; }

  /// Whether the stream's next work may be added.
  bool accepts(const StreamState& stream) const noexcept;

  /// Whether the device could give `bytes` and still load the kernels. The backlog may be using all that the
  /// pool caches, so that cannot be freed for them later.
  bool leaves_room(std::size_t bytes = 0) const;

  /// The stream must be accepted. `kernel` stands for the launch's function, unless it is null.
  void add(StreamState& stream, Enqueue enqueue);
  void add(StreamState& stream, const backend::Launch& launch, std::shared_ptr<PromisedKernel> kernel);

  /// Sends what can be sent without a wait, and says whether that was all.
  bool advance();

  /// Sends it all, and lets go of the lock to wait. A kernel that failed is built again, which may throw. The
  /// work then stays, for the next call.
  void send() {
    if (!is_empty()) [[unlikely]] {
      send_all(true);
    }
  }

  /// Before work that either `may_wait` in it or must come after it. Gives false if it had to let go of the
  /// lock.
  bool make_way(bool may_wait) {
    if (is_empty() || advance() || may_wait) return true;
    send_all(true);
    return false;
  }

  /// As `send`, for a caller that is in the middle of enqueuing.
  void send_keeping_lock() { send_all(false); }

 private:
  struct Item {
    Enqueue enqueue;
    std::shared_ptr<PromisedKernel> kernel;
  };

  void send_all(bool may_unlock);

  DeviceState& device_;
  StreamState* stream_ = nullptr;  // Null while there are no items.
  std::deque<Item> items_;
};

}  // namespace cutwater::detail
