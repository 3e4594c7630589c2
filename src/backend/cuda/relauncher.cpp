#include "backend/cuda/relauncher.hpp"

#include <algorithm>
#include <thread>

#include "core/system/nvtx.hpp"

namespace cutwater::backend::cuda {

Relauncher::Relauncher(Context& context) : context_(context) {}

Relauncher::~Relauncher() = default;

[[gnu::hot]] bool Relauncher::try_launch(StreamHandle stream, const PlainLaunch& launch) {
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
  const KernelGraph* graph = prepare(*lane, {&launch, 1});
  if (graph == nullptr) {
    *lane = Lane{stream};
    return false;
  }
  graph->launch(stream);
  return true;
}

KernelGraph* Relauncher::prepare(Lane& lane, std::span<const PlainLaunch> launch) {
  for (const std::unique_ptr<KernelGraph>& graph : lane.graphs) {
    if (graph && graph->differences(launch) == 0) return graph.get();
  }
  std::unique_ptr<KernelGraph>& graph = lane.graphs[lane.oldest++ % graphs_per_stream];
  if (!graph) graph = std::make_unique<KernelGraph>(context_);
  return graph->hold(launch) ? graph.get() : nullptr;
}

void Relauncher::forget() noexcept {
  while (busy_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  lanes_.clear();
  busy_.store(false, std::memory_order_release);
}

}  // namespace cutwater::backend::cuda
