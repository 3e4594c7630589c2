#include "stand_ins/session/stream.hpp"

#include <algorithm>
#include <utility>

#include "stand_ins/session/host_accesses.hpp"

namespace cutwater::stand_in {
namespace {

constexpr Handle<Stream> legacy_handle{1};
constexpr Handle<Stream> per_thread_handle{2};

struct Streams {
  /// The legacy stream is that of no thread.
  std::map<std::pair<const Context*, std::thread::id>, std::shared_ptr<Stream>> defaults;
  std::vector<std::shared_ptr<Stream>>
      busy;  // With work that the host has not waited for. Some are destroyed.
  std::vector<std::shared_ptr<Capture>> captures;
};

Streams& streams() {
  static auto* const instance = new Streams;  // Never destroyed: calls may come after main.
  return *instance;
}

bool is_blocking(const Stream& stream) {
  return !stream.is_legacy && (stream.flags & Stream::non_blocking) == 0;
}

[[noreturn]] void spoil(Capture& capture, Status status, const char* reason) {
  capture.is_spoiled = true;
  refuse(status, reason);
}

/// Counts one more item of the stream's work.
void advance(Stream& stream) {
  Progress& progress = *stream.progress;
  if (progress.enqueued++ == progress.awaited) streams().busy.push_back(stream.shared_from_this());
  stream.clock[stream.progress] = progress.enqueued;
}

Point latest_point(Stream& stream) {
  Point point{device().create_event(true), stream.clock};
  stream.queue->record(*point.marker);
  return point;
}

void follow(Stream& stream, const Point& point) {
  stream.queue->wait(*point.marker);
  for (const auto& [other, count] : point.clock) stream.clock[other] = std::max(stream.clock[other], count);
  std::erase_if(stream.clock, [](const auto& entry) { return entry.second <= entry.first->awaited; });
  advance(stream);
}

void follow_implicitly(Stream& stream) {
  const auto is_partner = [&](const Stream& other) {
    return other.context == stream.context &&
           (stream.is_legacy ? is_blocking(other) : is_blocking(stream) && other.is_legacy);
  };
  for (const std::shared_ptr<Capture>& capture : streams().captures) {
    if (stream.is_legacy &&
        std::ranges::any_of(capture->streams, [&](const auto& other) { return is_partner(*other); })) {
      spoil(*capture, Status::capture_implicit,
            "The legacy stream was used while a blocking stream was being captured. Name that stream.");
    }
  }
  for (const std::shared_ptr<Stream>& other : std::vector(streams().busy)) {
    if (is_partner(*other) && stream.clock[other->progress] < other->progress->enqueued)
      follow(stream, latest_point(*other));
  }
}

void note_reached(const Point& point) {
  for (const auto& [progress, count] : point.clock) {
    if (count <= progress->awaited) continue;
    progress->awaited = count;
    if (is_checked()) note_awaited(progress);
  }
  std::erase_if(streams().busy,
                [](const auto& stream) { return stream->progress->awaited == stream->progress->enqueued; });
  if (is_checked() && streams().busy.empty()) open_all_to_host();
}

void refuse_captured(const Point& point) {
  if (!point.capture) return;
  spoil(*point.capture, Status::capture_unsupported,
        "Work that is being captured does not run, so it cannot be waited for. End the capture first.");
}

void join_capture(Stream& stream, const Point& point) {
  if (!point.capture)
    spoil(*stream.capture, Status::capture_isolation,
          "A captured stream waited for work outside its capture.");
  if (point.capture->streams.empty())
    refuse(Status::invalid_value,
           "The event was last recorded in a capture that has ended. Record it again.");
  if (stream.capture && stream.capture != point.capture)
    spoil(*stream.capture, Status::capture_merge,
          "A captured stream waited for an event of another capture.");
  if (stream.is_legacy)
    spoil(*point.capture, Status::capture_implicit,
          "The legacy stream cannot wait for an event of a capture.");
  if (!std::exchange(stream.capture, point.capture))
    point.capture->streams.push_back(stream.shared_from_this());
  for (const Handle<Node> node : point.nodes) {
    if (std::ranges::count(stream.frontier, node) == 0) stream.frontier.push_back(node);
  }
}

/// Whether every node leads to one of `ends`.
bool is_joined(const Graph& graph, const std::vector<Handle<Node>>& ends) {
  std::set<Handle<Node>> followed(ends.begin(), ends.end());
  for (const std::shared_ptr<Node>& node : graph.nodes)
    followed.insert(node->after.begin(), node->after.end());
  return followed.size() == graph.nodes.size();
}

void close_capture(const std::shared_ptr<Capture>& capture) {
  for (const std::shared_ptr<Stream>& stream : std::exchange(capture->streams, {})) {
    stream->capture = nullptr;
    stream->frontier.clear();
  }
  std::erase(streams().captures, capture);
}

}  // namespace

void Stream::submit(const Work& work) {
  if (capture) {
    if (capture->is_spoiled) answer(Status::capture_invalidated);
    frontier = {capture->graph->add_node(work, frontier)};
    return;
  }
  follow_implicitly(*this);
  advance(*this);
  work.enqueue(*this);
}

Point Stream::mark() {
  if (capture) return {.capture = capture, .nodes = frontier};
  follow_implicitly(*this);
  return latest_point(*this);
}

void Stream::wait_for(const Point& point) {
  if (!point.marker && !point.capture) return;
  if (capture || point.capture) return join_capture(*this, point);
  follow_implicitly(*this);
  follow(*this, point);
}

void Stream::synchronize() {
  await(mark());
  context->require_sound();
}

std::function<void(Footprint)> Stream::watch(std::string name) const {
  return is_checked() ? watch_for_races(context, progress, clock, std::move(name)) : nullptr;
}

void Stream::begin_capture(int mode) {
  if (is_legacy)
    refuse(Status::capture_unsupported, "The legacy stream cannot be captured. Create a stream.");
  if (capture) refuse(Status::illegal_state, "The stream is being captured already.");
  capture = std::make_shared<Capture>(
      Capture{.graph = add(Graph{}), .mode = mode, .streams = {shared_from_this()}});
  streams().captures.push_back(capture);
}

std::shared_ptr<Graph> Stream::end_capture() {
  const std::shared_ptr<Capture> ending = capture;
  if (!ending) refuse(Status::illegal_state, "The stream is not being captured.");
  if (ending->streams[0].get() != this)
    spoil(*ending, Status::capture_unmatched, "A capture ends on the stream that began it.");
  if (ending->mode != relaxed_capture && ending->thread != std::this_thread::get_id())
    spoil(*ending, Status::capture_wrong_thread,
          "A capture that is not relaxed ends on the thread that began it.");
  const bool was_joined = is_joined(*ending->graph, frontier);
  close_capture(ending);
  if (!ending->is_spoiled && was_joined) return ending->graph;
  destroy(ending->graph->handle);
  if (ending->is_spoiled) answer(Status::capture_invalidated);
  refuse(Status::capture_unjoined,
         "Another stream has work in the capture. Have this one wait for it first.");
}

std::shared_ptr<Stream> create_stream(unsigned flags, int priority) {
  if (flags > Stream::non_blocking) refuse(Status::invalid_value, cat("A stream has no flags ", flags, '.'));
  Stream stream;
  stream.context = sound_context();
  stream.flags = flags;
  stream.queue = device().create_stream(priority);
  return add(std::move(stream));
}

std::shared_ptr<Stream> stream_of(Handle<Stream> handle) {
  if (handle > per_thread_handle) {
    std::shared_ptr<Stream> stream = get(handle);
    stream->context->require_sound();
    return stream;
  }
  const bool is_legacy = handle ? handle == legacy_handle : !Call::symbol().has_stream_per_thread;
  std::shared_ptr<Stream>& stream =
      streams().defaults[{sound_context().get(), is_legacy ? std::thread::id() : std::this_thread::get_id()}];
  if (!stream) stream = create_stream(0, 0);
  stream->is_legacy = is_legacy;
  return stream;
}

void await(const Point& point) {
  refuse_captured(point);
  if (!point.marker) return;
  {
    const Call::Unlocked unlocked;
    point.marker->synchronize();
  }
  note_reached(point);
}

bool is_reached(const Point& point) {
  refuse_captured(point);
  if (point.marker && !point.marker->done()) return false;
  note_reached(point);
  return true;
}

void await_all(const Context* context) {
  std::vector<Point> ends;
  for (const std::shared_ptr<Stream>& stream : streams().busy) {
    if (context == nullptr || stream->context.get() == context) ends.push_back(latest_point(*stream));
  }
  for (const Point& end : ends) await(end);
}

void destroy_streams(const Context& context) {
  await_all(&context);
  for (const std::shared_ptr<Capture>& capture : std::vector(streams().captures)) {
    if (capture->streams[0]->context.get() == &context) close_capture(capture);
  }
  const auto belongs = [&](const auto& entry) {
    return !entry.second || entry.second->context.get() == &context;
  };
  std::erase_if(streams().defaults, belongs);
  std::erase_if(all<Stream>(), belongs);
}

void refuse_in_capture(const Context* context) {
  for (const std::shared_ptr<Capture>& capture : streams().captures) {
    const bool is_forbidden =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != relaxed_capture && this_thread.capture_mode != relaxed_capture
            : capture->mode == global_capture && this_thread.capture_mode == global_capture;
    if (is_forbidden || capture->streams[0]->context.get() == context)
      spoil(*capture, Status::capture_unsupported,
            "A stream is being captured. Make this call before or after that.");
  }
}

}  // namespace cutwater::stand_in
