// Puts copies, fills, launches and callbacks on a stream. Waits are in waits.cpp, and captures in
// capture.cpp.
//
// A thread may hold back its launches, so that the Replayer can send them as one graph. Whatever else it
// enqueues meanwhile must take the handle from `queue()`, which sends those first.

#include "backend/cuda/stream.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "backend/cuda/module.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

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

void run_callback(void* pointer) noexcept {
  const std::unique_ptr<std::function<void()>> callback(static_cast<std::function<void()>*>(pointer));
  (*callback)();
}

}  // namespace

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
  const bool is_users = !launch.is_array_kernel || launch.calls_element_function;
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
  context_.note_launch(function.name(), !launch.is_array_kernel);
  if (!launch.is_array_kernel) last_kernel_ = &function.name();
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

void* GpuStream::native_handle() {
  may_capture_ = true;
  return queue();
}

int GpuStream::priority() {
  int priority = 0;
  context_.call("report a stream's priority", driver_.stream_priority, handle_, &priority);
  return priority;
}

}  // namespace cutwater::backend::cuda
