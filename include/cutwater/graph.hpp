#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cutwater/stream.hpp"

namespace cutwater {

/// Recorded work, which is enqueued again for the price of one launch. It keeps alive all the memory and the
/// modules that it names. A copy names the same graph.
class Graph {
 public:
  /// Enqueues the work, on the memory that the capture named and with the numbers that it had. It is ordered
  /// with other work as a launch is. Throws CaptureError if the capture has not ended, or failed.
  void replay(const Stream& stream) const;
  void replay() const;

  /// How many kernels a replay launches.
  std::size_t kernels() const;

  Device device() const noexcept;

  /// The `CUgraphExec`, or null on the CPU device. A launch of it is not ordered with the library's work.
  void* native_handle() const;

 private:
  friend class Capture;
  struct State;
  explicit Graph(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// While one is open, the work that this thread enqueues is recorded instead of run: on any stream, in the
/// order of its lines. Other threads go on as before. `stream` is current meanwhile, and chooses the device.
///
/// What needs a result, such as a download or a wait, throws CaptureError. The same thread must destroy it.
class Capture {
 public:
  explicit Capture(const Stream& stream = Stream::current());
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  /// Without `end`, it discards what was recorded.
  ~Capture();

  /// It can be replayed after `end`.
  const Graph& graph() const noexcept { return graph_; }

  /// Records the deferred results that are still held, and finishes the graph.
  Graph end();

 private:
  void discard() noexcept;

  Graph graph_;
  std::unique_ptr<StreamScope> scope_;  // Null once it has ended.
};

/// The graph of what `work` enqueues.
Graph capture(const std::function<void()>& work, const Stream& stream = Stream::current());

}  // namespace cutwater
