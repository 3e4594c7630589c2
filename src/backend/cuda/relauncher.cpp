#include "backend/cuda/relauncher.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "core/system/nvtx.hpp"

namespace cutwater::backend::cuda {

/// A failure here is not reported: the plain launch that follows it will be, if it fails too.
class Relauncher::NodeGraph {
 public:
  explicit NodeGraph(Context& context) : context_(context) {}
  NodeGraph(const NodeGraph&) = delete;
  NodeGraph& operator=(const NodeGraph&) = delete;

  ~NodeGraph() {
    if (executable_ != nullptr) context_.release(context_.driver().executable_destroy, executable_);
    if (graph_ != nullptr) context_.release(context_.driver().graph_destroy, graph_);
  }

  ExecutableHandle executable() const noexcept { return executable_; }

  bool holds(const KernelNode& node, std::span<const std::byte> parameters) const noexcept {
    return parameters_.size() == parameters.size() &&
           (parameters.empty() ||
            std::memcmp(parameters_.data(), parameters.data(), parameters.size()) == 0) &&
           std::ranges::equal(node_.grid, node.grid) && std::ranges::equal(node_.block, node.block) &&
           node_.shared == node.shared;
  }

  bool hold(const KernelNode& node, std::span<const std::byte> parameters) {
    parameters_.assign(parameters.begin(), parameters.end());
    node_ = node;
    const Driver& driver = context_.driver();
    if (executable_ != nullptr)
      return driver.executable_set_kernel(executable_, handle_, &node) == Status::success;
    const Context::RelaxedScope scope(context_);
    return driver.graph_create(&graph_, 0) == Status::success &&
           driver.graph_add_kernel(&handle_, graph_, nullptr, 0, &node) == Status::success &&
           driver.graph_instantiate(&executable_, graph_, 0) == Status::success;
  }

 private:
  Context& context_;
  std::vector<std::byte> parameters_;
  KernelNode node_{};
  ExecutableHandle executable_ = nullptr;
  GraphHandle graph_ = nullptr;  // An update names its node.
  NodeHandle handle_ = nullptr;
};

Relauncher::Relauncher(Context& context) : context_(context) {}

Relauncher::~Relauncher() = default;

[[gnu::hot]] bool Relauncher::try_launch(StreamHandle stream, const KernelNode& node,
                                         std::span<const std::byte> parameters) {
  if (busy_.exchange(true, std::memory_order_acquire)) return false;
  const auto clear = [](std::atomic<bool>* flag) { flag->store(false, std::memory_order_release); };
  const std::unique_ptr<std::atomic<bool>, decltype(clear)> guard(&busy_, clear);

  auto lane = std::ranges::find(lanes_, stream, &Lane::stream);
  if (lane == lanes_.end()) {
    // A profiler's timeline would show graphs, without the kernels' names.
    if (lanes_.size() == most_streams || has_nvtx_profiler()) return false;
    lane = lanes_.insert(lane, Lane{stream});
  }
  if (lane->launches < launches_before_first) {
    ++lane->launches;
    return false;
  }
  const NodeGraph* graph = prepare(*lane, node, parameters);
  if (graph == nullptr) {
    *lane = Lane{stream};
    return false;
  }
  context_.check(context_.driver().graph_launch(graph->executable(), stream), "launch a kernel");
  return true;
}

Relauncher::NodeGraph* Relauncher::prepare(Lane& lane, const KernelNode& node,
                                           std::span<const std::byte> parameters) {
  for (const std::unique_ptr<NodeGraph>& graph : lane.graphs) {
    if (graph && graph->holds(node, parameters)) return graph.get();
  }
  std::unique_ptr<NodeGraph>& graph = lane.graphs[lane.oldest++ % graphs_per_stream];
  if (!graph) graph = std::make_unique<NodeGraph>(context_);
  return graph->hold(node, parameters) ? graph.get() : nullptr;
}

void Relauncher::forget() noexcept {
  while (busy_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  lanes_.clear();
  busy_.store(false, std::memory_order_release);
}

}  // namespace cutwater::backend::cuda
