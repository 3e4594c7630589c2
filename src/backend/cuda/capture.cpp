// Captures on a stream, whether ours or those of an adopted stream's owner, and the graphs that come of them.

#include <memory>
#include <string>
#include <tuple>

#include "backend/cuda/stream.hpp"
#include "core/settings.hpp"
#include "core/threads/blocking.hpp"

namespace cutwater::backend::cuda {
namespace {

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

void drop_token(void* pointer) noexcept { delete static_cast<std::shared_ptr<void>*>(pointer); }

}  // namespace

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
