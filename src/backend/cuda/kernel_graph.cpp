#include "backend/cuda/kernel_graph.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cuda/context.hpp"

namespace cutwater::backend::cuda {
namespace {

/// Calls `use` with the driver's description of the launch.
template <class Use>
bool with_node(const PlainLaunch& launch, const Use& use) {
  ParameterBuffer buffer(launch.parameters);
  const KernelNode node{launch.function,
                        {launch.grid[0], launch.grid[1], launch.grid[2]},
                        {launch.block[0], launch.block[1], launch.block[2]},
                        launch.shared,
                        nullptr,
                        buffer.extra()};
  return use(&node) == Status::success;
}

}  // namespace

KernelGraph::~KernelGraph() {
  if (executable_ != nullptr) context_.release(context_.driver().executable_destroy, executable_);
  if (graph_ != nullptr) context_.release(context_.driver().graph_destroy, graph_);
}

bool KernelGraph::Node::holds(const PlainLaunch& other) const noexcept {
  return parameters.size() == other.parameters.size() &&
         (parameters.empty() ||
          std::memcmp(parameters.data(), other.parameters.data(), parameters.size()) == 0) &&
         std::ranges::equal(launch.grid, other.grid) && std::ranges::equal(launch.block, other.block) &&
         launch.shared == other.shared;
}

[[gnu::hot]] std::size_t KernelGraph::differences(std::span<const PlainLaunch> launches) const noexcept {
  std::size_t count = 0;
  for (std::size_t number = 0; number < launches.size(); ++number)
    count += nodes_[number].holds(launches[number]) ? 0 : 1;
  return count;
}

[[gnu::hot]] bool KernelGraph::hold(std::span<const PlainLaunch> launches) {
  if (executable_ == nullptr) return build(launches);
  for (std::size_t number = 0; number < launches.size(); ++number) {
    const PlainLaunch& launch = launches[number];
    Node& node = nodes_[number];
    if (node.holds(launch)) continue;
    node.launch = launch;
    node.parameters.assign(launch.parameters.begin(), launch.parameters.end());
    const auto update = [&](const KernelNode* given) {
      return context_.driver().executable_set_kernel(executable_, node.handle, given);
    };
    if (!with_node(launch, update)) return false;
  }
  return true;
}

bool KernelGraph::build(std::span<const PlainLaunch> launches) {
  const Driver& driver = context_.driver();
  const Context::RelaxedScope scope(context_);
  if (driver.graph_create(&graph_, 0) != Status::success) return false;
  for (const PlainLaunch& launch : launches) {
    Node node{launch, {launch.parameters.begin(), launch.parameters.end()}};
    const auto add = [&](const KernelNode* given) {
      return nodes_.empty() ? driver.graph_add_kernel(&node.handle, graph_, nullptr, 0, given)
                            : driver.graph_add_kernel(&node.handle, graph_, &nodes_.back().handle, 1, given);
    };
    if (!with_node(launch, add)) return false;
    nodes_.push_back(std::move(node));
  }
  return driver.graph_instantiate(&executable_, graph_, 0) == Status::success;
}

void KernelGraph::launch(StreamHandle stream) const {
  context_.check(context_.driver().graph_launch(executable_, stream), "launch a kernel");
}

}  // namespace cutwater::backend::cuda
