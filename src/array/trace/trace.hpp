#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "array/trace/node.hpp"
#include "runtime/stream/stream_state.hpp"

namespace cutwater::detail {

/// Lines that repeat.
struct Loop {
  Line start = 0;  ///< Of its first round.
  Line end = 0;    ///< How far its lines are known to repeat.
  Line period = 0;
  Line round = 0;          ///< The lines between two cuts: one period, or several that fit one kernel.
  Line batch = 1;          ///< The rounds that are flushed together.
  bool collects = false;   ///< See Fusion.
  bool has_ended = false;  ///< The line at `end` broke the pattern.
};

/// The lines that one thread has run on one stream. Threads have their own, so that a program is cut and
/// fused the same way whatever other threads are doing. The device's lock guards it.
class Trace {
 public:
  /// How many of the latest lines have their tokens kept.
  static constexpr Line logged_lines = 8192;

  Trace(StreamState& on, std::weak_ptr<void> owner) : stream(on), thread(std::move(owner)) {}

  Line lines() const noexcept { return lines_; }
  std::uint16_t token(Line line) const noexcept { return tokens_[line % logged_lines]; }

  Line add_line(std::uint16_t token) noexcept {
    tokens_[lines_ % logged_lines] = token;
    return lines_++;
  }

  /// The awake nodes from a line on, oldest first.
  std::vector<Node*> awake_since(Line first) const;

  StreamState& stream;
  std::weak_ptr<void> thread;  ///< It expires when the thread ends.

  /// The pending nodes that no kernel has computed in full, newest first. The others are only there in case
  /// an array that shows them is read, so no wait needs them.
  Link<Node>* awake = nullptr;
  Link<Node>* orphans = nullptr;
  std::size_t users = 0;    ///< Its nodes, and the calls that are working on it.
  std::uint64_t epoch = 0;  ///< Counts changes to its nodes, so that work which let go of the lock can tell.
  int open_updates = 0;     ///< See AtomicUpdate.

  std::size_t orphaned_bytes = 0;
  std::size_t tolerated_bytes = 0;  ///< Of those, how many a flush was found not to free.

  Line overdue = no_line;  ///< Set to its `oldest` by a line that waits for too many.
  Line last_look = 0;      ///< When its lines were last searched for a cut, and when they will be next.
  Line next_look = 0;
  std::optional<Loop> loop;

 private:
  Line lines_ = 0;
  std::array<std::uint16_t, logged_lines> tokens_;
};

/// Keeps a trace in existence while its device's lock may be let go.
class TraceUse {
 public:
  explicit TraceUse(Trace& trace) noexcept : trace_(trace) { ++trace.users; }
  TraceUse(const TraceUse&) = delete;
  TraceUse& operator=(const TraceUse&) = delete;
  ~TraceUse() { --trace_.users; }

 private:
  Trace& trace_;
};

/// All of one device's traces.
class Traces {
 public:
  /// The calling thread's.
  Trace& on(StreamState& stream) {
    const bool is_last =
        last_ != nullptr && &last_->stream == &stream && last_thread_ == std::this_thread::get_id();
    return is_last && !last_->thread.expired() ? *last_ : find(stream);
  }

  /// The list may grow, and lose traces that are not in use, whenever the lock is let go.
  const std::vector<std::unique_ptr<Trace>>& all() const noexcept { return all_; }

  static bool is_own(const Trace& trace);

 private:
  Trace& find(StreamState& stream);

  std::vector<std::unique_ptr<Trace>> all_;
  Trace* last_ = nullptr;
  std::thread::id last_thread_;
};

}  // namespace cutwater::detail
