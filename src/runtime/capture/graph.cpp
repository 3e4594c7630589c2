#include "cutwater/graph.hpp"

#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"

namespace cutwater {

using detail::Internals;
using detail::Operation;
using detail::Recording;
using detail::StreamState;

/// The device's lock guards it.
struct Graph::State {
  explicit State(detail::DeviceState& owner) : device(owner) {}

  static void dispose(State* state) noexcept {
    detail::dispose_in_driver(state->device.lock, [state] { delete state; });
  }

  backend::Executable& finished() const {
    if (graph) return *graph;
    throw CaptureError(recorder != nullptr
                           ? "This graph is still being captured. Use it once the capture has ended."
                           : "This graph's capture failed, so it holds nothing. Capture it again.");
  }

  void replay(StreamState& stream) const {
    const std::lock_guard lock(device.lock);
    enqueue(stream);
    Operation::finish_shared_work();
  }

  void enqueue(StreamState& stream) const {
    backend::Executable& work = finished();
    if (&stream.device() != &device) {
      throw ValueError(cat("The graph is on ", device.name(), " but the stream is on ",
                           stream.device().name(), ". Replay it on a stream of its own device."));
    }
    if (stream.recording() != nullptr) {
      detail::refuse_to_capture("A replay", "Run the lines that the graph was captured from instead.");
    }
    // The list may grow while the lock is let go, so each pass asks for it anew.
    while (!Operation::settle(device, recording->accesses())) {
    }
    const Operation operation(stream, recording->accesses(), Operation::Settled{});
    operation.time([&] {
      return detail::Activity{
          cat("graph of ", recording->kernels, recording->kernels == 1 ? " kernel" : " kernels")};
    });
    // The driver's queue may fill long before the count of operations says so.
    if (recording->kernels > 1) about_to_block();
    operation->replay(work);
    device.launches += recording->kernels;
  }

  /// Ends the capture, and gives its graph if asked to `keep` it.
  std::unique_ptr<backend::Executable> stop(bool keep) {
    StreamState& stream = *std::exchange(recorder, nullptr);
    if (detail::own_recorder() == &stream) detail::own_recorder() = nullptr;
    // A result that stayed deferred must still find its inputs.
    if (!stream.has_deferred() || keep) recording->mark_results();
    stream.stop_recording();
    slow_path.reset();
    return stream.backend().end_capture(keep);
  }

  detail::DeviceState& device;
  std::shared_ptr<Recording> recording;
  std::unique_ptr<backend::Executable> graph;  // It is destroyed before the modules that `recording` keeps.
  StreamState* recorder = nullptr;             // While the capture is open, as is the next.
  std::optional<detail::SlowPath> slow_path;
};

void Graph::replay(const Stream& stream) const {
  detail::with_room(state_->device, [&] { state_->replay(Internals::state(stream)); });
}

void Graph::replay() const {
  detail::with_room(state_->device, [&] { state_->replay(detail::current_stream(state_->device)); });
}

std::size_t Graph::kernels() const {
  const auto lock = state_->device.enter();
  state_->finished();
  return state_->recording->kernels;
}

Device Graph::device() const noexcept { return Internals::handle(state_->device); }

void* Graph::native_handle() const {
  const auto lock = state_->device.enter();
  return state_->finished().native_handle();
}

Capture::Capture(const Stream& stream)
    : graph_(std::shared_ptr<Graph::State>(new Graph::State(Internals::state(stream.device())),
                                           Graph::State::dispose)) {
  Graph::State& state = *graph_.state_;
  about_to_block();
  const auto lock = state.device.enter();
  StreamState& origin = Internals::state(stream);
  if (origin.recording() != nullptr)
    throw CaptureError("A capture is open already. End it before beginning another.");
  origin.flush();
  auto scope = std::make_unique<StreamScope>(stream);
  state.recording = std::make_shared<Recording>(origin, Recording::Owner::own);
  StreamState& recorder = state.device.start_recorder(state.recording);
  try {
    recorder.backend().begin_capture();
  } catch (...) {
    recorder.stop_recording();
    throw;
  }
  state.slow_path.emplace();
  state.recorder = detail::own_recorder() = &recorder;
  scope_ = std::move(scope);
}

Capture::~Capture() { discard(); }

void Capture::discard() noexcept {
  if (!scope_) return;
  Graph::State& state = *graph_.state_;
  const std::lock_guard lock(state.device.lock);
  if (state.recorder != nullptr) {
    // Left deferred, its results would make each later wait and write fail for want of their inputs.
    best_effort([&] { state.recorder->flush(detail::Deferral::Scope::consumed); });
    best_effort([&] { state.stop(false); });
  }
  state.recording.reset();
  scope_.reset();
}

Graph Capture::end() {
  Graph::State& state = *graph_.state_;
  const std::lock_guard lock(state.device.lock);
  if (!scope_ || detail::own_recorder() != state.recorder) {
    throw CaptureError(
        "This thread does not have that capture open. End it once, on the thread that began it.");
  }
  try {
    state.recorder->flush(detail::Deferral::Scope::consumed);
    for (const detail::StorageAccess& access : state.recording->accesses()) {
      if (access.storage->closed)
        throw ClosedError("A module was closed after its work was captured. Keep it open.");
    }
    state.graph = state.stop(true);
  } catch (...) {
    discard();
    throw;
  }
  scope_.reset();
  return graph_;
}

Graph capture(const std::function<void()>& work, const Stream& stream) {
  Capture open(stream);
  work();
  return open.end();
}

}  // namespace cutwater
