#pragma once

// Each stream has a queue of its own in the backend, so streams overlap. The legacy stream and the blocking
// ones wait for each other, as CUDA's do. While a stream is being captured, its work becomes nodes of a
// graph, and waiting for an event of that capture draws another stream into it.

#include <thread>

#include "stand_ins/session/graph.hpp"
#include "stand_ins/session/hazards.hpp"

namespace cutwater::stand_in {

/// The values of `CUstreamCaptureMode`.
enum CaptureMode : int { global_capture, thread_local_capture, relaxed_capture };

struct Capture {
  std::shared_ptr<Graph> graph;
  int mode = global_capture;
  std::thread::id thread = std::this_thread::get_id();
  std::vector<std::shared_ptr<Stream>> streams;  ///< The first began it. There are none once it has ended.
  bool is_spoiled = false;
};

/// A point in a stream's work, or in a capture.
struct Point {
  std::shared_ptr<backend::Event> marker;  ///< Null if there is nothing to wait for.
  Clock clock;
  std::shared_ptr<Capture> capture;
  std::vector<Handle<Node>> nodes;
};

struct Stream : std::enable_shared_from_this<Stream> {
  static constexpr const char* noun = "stream";
  static constexpr unsigned non_blocking = 1;

  void submit(const Work& work);

  /// The point after its work so far.
  Point mark();
  void wait_for(const Point& point);

  /// Lets go of the session's lock meanwhile, and answers with any fault.
  void synchronize();

  /// For work that is being enqueued: what to call with its footprint. It is empty unless races are looked
  /// for.
  std::function<void(Footprint)> watch(std::string name) const;

  void begin_capture(int mode);
  std::shared_ptr<Graph> end_capture();

  std::shared_ptr<Context> context;
  unsigned flags = 0;
  bool is_legacy = false;
  std::unique_ptr<backend::Stream> queue;
  std::shared_ptr<Progress> progress = std::make_shared<Progress>();
  Clock clock;
  std::shared_ptr<Capture> capture;
  std::vector<Handle<Node>> frontier;  ///< In a capture, what its next work comes after.
  Handle<Stream> handle;
};

struct Event {
  static constexpr const char* noun = "event";

  Handle<Context> context;
  bool is_timed = true;
  Point point;
  Handle<Event> handle;
};

std::shared_ptr<Stream> create_stream(unsigned flags, int priority);

/// Also takes the handles of the default streams. It answers with any fault of the stream's context.
std::shared_ptr<Stream> stream_of(Handle<Stream> handle);

/// The host's wait for a point, which lets go of the session's lock, and its question whether that is
/// reached.
void await(const Point& point);
bool is_reached(const Point& point);

/// Waits for the work of a context, or with null of all.
void await_all(const Context* context);

/// Waits for a context, and ends its streams.
void destroy_streams(const Context& context);

/// For a call that cannot be captured. Spoils and refuses if a capture's mode forbids it on this thread, or
/// with `context`, if any of its streams is being captured.
void refuse_in_capture(const Context* context = nullptr);

}  // namespace cutwater::stand_in
