#pragma once

namespace cutwater {

/// How a language binding hears that the call in progress on its thread is going to take a while.
/// While one exists, it is the listener of the thread that made it.
class BlockingListener {
 public:
  BlockingListener() noexcept;
  BlockingListener(const BlockingListener&) = delete;
  BlockingListener& operator=(const BlockingListener&) = delete;

  /// Lets the language's other threads run until the call returns. It may be called many times, and
  /// under the library's locks, so it must not wait for anything.
  virtual void on_block() noexcept = 0;

  /// Throws if the user wants the wait abandoned. It is called under none of the library's locks.
  virtual void on_poll() = 0;

 protected:
  ~BlockingListener();

 private:
  BlockingListener** slot_;
  BlockingListener* outer_;
};

/// Call before a wait, a compile or a long copy.
void about_to_block() noexcept;

/// Call every few tens of milliseconds in a wait that may not end, with no lock held. It may throw anything.
void poll_interrupt();

}  // namespace cutwater
