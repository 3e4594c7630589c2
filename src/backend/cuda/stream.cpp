#include "backend/cuda/stream.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "backend/cuda/module.hpp"
#include "core/settings.hpp"
#include "core/system/threads.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// The driver's own waits cannot be interrupted, so ours poll: without a pause for this long, and
// then as the wait policy says.
constexpr auto spin_time = 20ms;

template <class Handle>
bool query(Context& context, Status (*function)(Handle), Handle handle) {
  const Context::RelaxedScope scope(context);
  const Status status = function(handle);
  if (status == Status::not_ready) {
    context.check_time_limit();
    return false;
  }
  context.check(status, "finish its work");
  return true;
}

/// Whether `done()` came true within `spin_time`, or at once where the policy is to block.
template <class Predicate>
bool spin_until(const Predicate& done) {
  if (done()) return true;
  about_to_block();
  const WaitPolicy policy = wait_policy();
  if (policy == WaitPolicy::block) return false;
  const auto end = Clock::now() + spin_time;
  do {
    // Each query takes a lock in the driver, which other threads' launches need too.
    const auto next = Clock::now() + 300ns;
    while (Clock::now() < next) {
      if (policy == WaitPolicy::yield) std::this_thread::yield();
    }
    if (done()) return true;
  } while (Clock::now() < end);
  return false;
}

void wait_at_length(Event& event) {
  if (const WaitPolicy policy = wait_policy(); policy == WaitPolicy::spin || policy == WaitPolicy::yield) {
    while (!spin_until([&event] { return event.done(); })) poll_interrupt();
    return;
  }
  for (int round = 0; !event.done(); ++round) {
    if (round % 128 == 0) poll_interrupt();
    sleep_briefly(100us);
  }
}

class GpuGraph final : public Executable {
 public:
  GpuGraph(Context& context, GraphHandle graph, const std::string* last_kernel, std::int64_t users_launches)
      : context_(context),
        last_kernel_(last_kernel != nullptr ? *last_kernel : ""),
        users_launches_(users_launches) {
    context.call_relaxed("prepare a graph", context.driver().graph_instantiate, &handle_, graph, 0ULL);
  }
  GpuGraph(const GpuGraph&) = delete;
  GpuGraph& operator=(const GpuGraph&) = delete;
  ~GpuGraph() override {
    context_.forget_launch(last_kernel_);
    context_.release(context_.driver().executable_destroy, handle_);
  }

  void* native_handle() override { return handle_; }

  /// Each of the user's kernels in it may take the whole time limit.
  double time_allowed() const noexcept { return time_limit() * static_cast<double>(users_launches_); }

  void launch(StreamHandle stream) {
    context_.call("replay a graph", context_.driver().graph_launch, handle_, stream);
    if (!last_kernel_.empty()) context_.note_launch(last_kernel_, true);
  }

 private:
  Context& context_;
  const std::string last_kernel_;
  const std::int64_t users_launches_;
  ExecutableHandle handle_ = nullptr;
};

/// A graph refuses a cooperative kernel whose parameters come as one buffer.
[[gnu::noinline]] Status launch_by_parameter(const Driver& driver, const LaunchConfig& config,
                                             FunctionHandle function, const Launch& launch) {
  std::vector<void*> pointers;
  pointers.reserve(launch.offsets->size());
  for (const std::size_t offset : *launch.offsets)
    pointers.push_back(const_cast<std::byte*>(launch.parameters.data()) + offset);
  return driver.launch_with(&config, function, pointers.data(), nullptr);
}

unsigned narrow(std::int64_t size) { return static_cast<unsigned>(size); }

void launch_with_attributes(Context& context, StreamHandle stream, const Launch& launch,
                            const PlainLaunch& plain) {
  auto& function = static_cast<GpuFunction&>(*launch.function);
  function.allow_shared(launch.shared);
  LaunchAttribute attributes[3];
  LaunchConfig config{.grid = {plain.grid[0], plain.grid[1], plain.grid[2]},
                      .block = {plain.block[0], plain.block[1], plain.block[2]},
                      .shared = plain.shared,
                      .stream = stream,
                      .attributes = attributes};
  const auto add = [&](LaunchAttributeId id, const Dim3& value) {
    attributes[config.attribute_count++] = {id, {narrow(value.x), narrow(value.y), narrow(value.z)}};
  };
  if (launch.starts_early && context.properties().architecture >= 90)
    add(LaunchAttributeId::starts_early, {1, 0, 0});
  if (launch.cooperative) add(LaunchAttributeId::cooperative, {1, 0, 0});
  if (launch.cluster != nullptr) {
    function.allow_cluster(*launch.cluster);
    add(LaunchAttributeId::cluster, *launch.cluster);
  }
  ParameterBuffer buffer(launch.parameters);
  context.check(launch.cooperative
                    ? launch_by_parameter(context.driver(), config, plain.function, launch)
                    : context.driver().launch_with(&config, plain.function, nullptr, buffer.extra()),
                "launch a kernel");
}

void drop_token(void* pointer) noexcept { delete static_cast<std::shared_ptr<void>*>(pointer); }

void run_callback(void* pointer) noexcept {
  const std::unique_ptr<std::function<void()>> callback(static_cast<std::function<void()>*>(pointer));
  (*callback)();
}

EventHandle handle_of(Event& event) { return static_cast<GpuEvent&>(event).handle(); }

}  // namespace

GpuEvent::GpuEvent(Context& context, bool timed) : context_(context) {
  context.call("create an event", context.driver().event_create, &handle_, timed ? 0 : event_disable_timing);
}

GpuEvent::~GpuEvent() { context_.release(context_.driver().event_destroy, handle_); }

bool GpuEvent::done() { return query(context_, context_.driver().event_query, handle_); }

void GpuEvent::synchronize() {
  if (!spin_until([this] { return done(); })) wait_at_length(*this);
}

double GpuEvent::seconds_since(Event& start) {
  float milliseconds = 0;
  context_.call_relaxed("time two events", context_.driver().event_elapsed, &milliseconds, handle_of(start),
                        handle_);
  return static_cast<double>(milliseconds) / 1000;
}

GpuStream::GpuStream(Context& context, int priority)
    : context_(context), driver_(context.driver()), owned_(true) {
  context.call("create a stream", driver_.stream_create, &handle_, stream_non_blocking, priority);
}

GpuStream::GpuStream(Context& context, StreamHandle adopted)
    : context_(context),
      driver_(context.driver()),
      handle_(adopted != nullptr ? adopted : as_pointer<StreamHandle>(legacy_stream)),
      owned_(false) {
  ContextHandle owner = nullptr;
  context.call("adopt a stream", driver_.stream_context, handle_, &owner);
  if (owner != context.handle()) {
    throw ValueError(cat("The stream does not belong to the primary context of cuda:", context.ordinal(),
                         ". Adopt it on the device that it was created on."));
  }
}

GpuStream::~GpuStream() {
  if (owned_) context_.release(driver_.stream_destroy, handle_);
}

void GpuStream::upload(Address target, const void* pinned, std::size_t bytes) {
  context_.call("copy from the host", driver_.upload, target, pinned, bytes, queue());
}

void GpuStream::download(void* pinned, Address source, std::size_t bytes) {
  context_.call("copy to the host", driver_.download, pinned, source, bytes, queue());
}

void GpuStream::copy(Address target, Address source, std::size_t bytes) {
  context_.call("copy memory", driver_.copy, target, source, bytes, queue());
}

void GpuStream::copy_from_peer(Address target, Device& peer, Address source, std::size_t bytes) {
  const Context& other = context_of(peer);
  context_.reach(other);
  context_.call("copy from another GPU", driver_.copy_peer, target, context_.handle(), source, other.handle(),
                bytes, queue());
}

void GpuStream::fill(Address target, std::span<const std::byte> pattern, std::size_t count) {
  if (count == 0) return;
  std::uint32_t words[2] = {};
  std::memcpy(words, pattern.data(), std::min(pattern.size(), sizeof words));
  const char* const action = "fill memory";
  if (pattern.size() == 1) {
    context_.call(action, driver_.fill8, target, static_cast<unsigned char>(words[0]), count, queue());
  } else if (pattern.size() == 2) {
    context_.call(action, driver_.fill16, target, static_cast<unsigned short>(words[0]), count, queue());
  } else if (pattern.size() == 4 || words[0] == words[1]) {
    context_.call(action, driver_.fill32, target, words[0], count * (pattern.size() / 4), queue());
  } else {
    fill_pairs(target, words[0], words[1], count);
  }
}

// The driver has no 8-byte fill. Two strided fills write a short start, and copies double it.
void GpuStream::fill_pairs(Address target, std::uint32_t low, std::uint32_t high, std::size_t count) {
  constexpr std::size_t pitch = 8;
  constexpr std::size_t width = 1;
  std::size_t filled = std::min<std::size_t>(count, 1 << 15);
  context_.call("fill memory", driver_.fill32_rows, target, pitch, low, width, filled, queue());
  context_.call("fill memory", driver_.fill32_rows, target + 4, pitch, high, width, filled, queue());
  for (; filled < count; filled *= 2) {
    copy(target + filled * pitch, target, std::min(filled, count - filled) * pitch);
  }
}

// A capture cannot hold a graph's launch, and an adopted handle may mean another stream on each thread.
bool GpuStream::may_relaunch() {
  return owned_ && (!may_capture_.load(std::memory_order_relaxed) || open_capture().id == 0);
}

[[gnu::hot]] void GpuStream::launch(const Launch& launch) {
  const bool is_users = !launch.reads_whole_words || launch.calls_element_function;
  if (is_users) ++users_launches_;
  if (time_limit() == 0 || !is_users || open_capture().id != 0) [[likely]] {
    return enqueue(launch);
  }
  const Context::RelaxedScope scope(context_);
  const Watchdog::Watch watch(context_, queue(),
                              {static_cast<GpuFunction&>(*launch.function).name(), time_limit()});
  enqueue(launch);
  queue();  // Before the watch ends.
}

[[gnu::hot]] void GpuStream::enqueue(const Launch& launch) {
  auto& function = static_cast<GpuFunction&>(*launch.function);
  const PlainLaunch plain{function.handle(),
                          {narrow(launch.grid.x), narrow(launch.grid.y), narrow(launch.grid.z)},
                          {narrow(launch.block.x), narrow(launch.block.y), narrow(launch.block.z)},
                          narrow(launch.shared),
                          launch.parameters};
  const bool has_attributes = launch.cooperative || launch.cluster != nullptr ||
                              (launch.starts_early && context_.properties().architecture >= 90);
  if (!has_attributes && is_gathering()) {
    gathered_.add(function, plain);
  } else {
    StreamHandle stream = queue();
    const Context::Scope scope(context_);
    has_attributes ? launch_with_attributes(context_, stream, launch, plain)
                   : launch_plainly(function, plain);
  }
  context_.note_launch(function.name(), !launch.reads_whole_words);
  if (!launch.reads_whole_words) last_kernel_ = &function.name();
}

[[gnu::hot]] void GpuStream::launch_plainly(GpuFunction& function, const PlainLaunch& launch) {
  function.allow_shared(launch.shared);
  if (may_relaunch() && function.relauncher().try_launch(handle_, launch)) return;
  ParameterBuffer buffer(launch.parameters);
  context_.check(
      driver_.launch(launch.function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                     launch.block[1], launch.block[2], launch.shared, handle_, nullptr, buffer.extra()),
      "launch a kernel");
}

void GpuStream::gather_launches(bool gathers) {
  gatherer_ = gathers && may_relaunch() ? std::this_thread::get_id() : std::thread::id();
  send_gathered();
}

void GpuStream::send_gathered() {
  if (gathered_.launches.empty()) return;
  const auto clear = [](Gathered* all) { all->clear(); };
  const std::unique_ptr<Gathered, decltype(clear)> guard(&gathered_, clear);
  const std::span<const PlainLaunch> launches = gathered_.complete();
  const Context::Scope scope(context_);
  for (std::size_t number = 0; number < launches.size(); ++number)
    gathered_.functions[number]->allow_shared(launches[number].shared);
  if (launches.size() > 1 && context_.replayer().try_launch(handle_, launches)) return;
  for (std::size_t number = 0; number < launches.size(); ++number)
    launch_plainly(*gathered_.functions[number], launches[number]);
}

void GpuStream::Gathered::add(GpuFunction& function, const PlainLaunch& launch) {
  parameters.insert(parameters.end(), launch.parameters.begin(), launch.parameters.end());
  functions.push_back(&function);
  launches.push_back(launch);
}

std::span<const PlainLaunch> GpuStream::Gathered::complete() noexcept {
  const std::byte* next = parameters.data();
  for (PlainLaunch& launch : launches)
    launch.parameters = {std::exchange(next, next + launch.parameters.size()), launch.parameters.size()};
  return launches;
}

void GpuStream::Gathered::clear() noexcept {
  parameters.clear();
  functions.clear();
  launches.clear();
}

void GpuStream::call(std::function<void()> callback) {
  auto held = std::make_unique<std::function<void()>>(std::move(callback));
  context_.call("queue a callback", driver_.stream_call, queue(), &run_callback, held.get());
  std::ignore = held.release();  // It leaks if a fault makes the driver skip it.
}

void GpuStream::record(Event& event) {
  context_.call("record an event", driver_.event_record, handle_of(event), queue());
}

void GpuStream::wait(Event& event) {
  context_.call("wait for an event", driver_.stream_wait, queue(), handle_of(event), 0U);
}

bool GpuStream::done() { return query(context_, driver_.stream_query, queue()); }

void GpuStream::synchronize() {
  if (spin_until([this] { return done(); })) return;
  // A stream that other threads keep feeding is never idle, so a long wait is for a fixed point in it.
  GpuEvent end(context_, false);
  record(end);
  wait_at_length(end);
}

bool GpuStream::drains_soon() {
  const Context::RelaxedScope scope(context_);
  const auto end = Clock::now() + 10us;  // An empty kernel ends about 6 µs after its launch.
  Status status{};
  do {
    status = driver_.stream_query(queue());
  } while (status == Status::not_ready && Clock::now() < end);
  return status == Status::success;
}

void* GpuStream::native_handle() {
  may_capture_ = true;
  return queue();
}

int GpuStream::priority() {
  int priority = 0;
  context_.call("report a stream's priority", driver_.stream_priority, handle_, &priority);
  return priority;
}

// In the relaxed mode every thread may go on allocating and loading, which recorded work needs too.
void GpuStream::begin_capture() {
  may_capture_ = true;
  context_.call("begin a capture", driver_.capture_begin, handle_, CaptureMode::relaxed);
  last_kernel_ = nullptr;
  users_launches_ = 0;
}

std::unique_ptr<Executable> GpuStream::end_capture(bool keep) {
  about_to_block();
  GraphHandle graph = nullptr;
  context_.call("end a capture", driver_.capture_end, handle_, &graph);
  const auto destroy = [this](GraphHandle handle) { context_.release(driver_.graph_destroy, handle); };
  const std::unique_ptr<OpaqueGraph, decltype(destroy)> description(graph, destroy);
  return keep ? std::make_unique<GpuGraph>(context_, graph, last_kernel_, users_launches_) : nullptr;
}

void GpuStream::replay(Executable& graph) {
  auto& own = static_cast<GpuGraph&>(graph);
  if (own.time_allowed() == 0 || open_capture().id != 0) return own.launch(queue());
  const Context::RelaxedScope scope(context_);
  const Watchdog::Watch watch(context_, queue(), {"A graph", own.time_allowed()});
  own.launch(queue());
}

GpuStream::OpenCapture GpuStream::open_capture() {
  CaptureStatus status{};
  OpenCapture capture;
  const char* const action = "use a stream that another library has";
  context_.call(action, driver_.capture_info, handle_, &status, &capture.id, &capture.graph, nullptr,
                nullptr);
  if (status == CaptureStatus::none) return {};
  if (status != CaptureStatus::active) context_.check(Status::capture_invalidated, action);
  ++capture.id;  // The driver's may be 0.
  return capture;
}

void GpuStream::give_to_owners_graph(std::shared_ptr<void> token) {
  const char* const action = "tie memory to a graph";
  const OpenCapture capture = open_capture();
  auto held = std::make_unique<std::shared_ptr<void>>(std::move(token));
  UserObjectHandle object = nullptr;
  context_.call(action, driver_.user_object_create, &object, held.get(), &drop_token, 1U,
                user_object_no_sync);
  std::ignore = held.release();
  const Context::Scope scope(context_);
  const Status status = driver_.graph_retain(capture.graph, object, 1, user_object_move);
  if (status != Status::success) driver_.user_object_release(object, 1);
  context_.check(status, action);
}

}  // namespace cutwater::backend::cuda
