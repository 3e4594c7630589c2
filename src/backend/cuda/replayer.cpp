#include "backend/cuda/replayer.hpp"

#include <algorithm>

#include "core/system/nvtx.hpp"

namespace cutwater::backend::cuda {

bool Replayer::try_launch(StreamHandle stream, std::span<const PlainLaunch> launches) {
  const std::lock_guard lock(mutex_);
  key_.assign(1, stream);
  for (const PlainLaunch& launch : launches) key_.push_back(launch.function);
  auto found = sequences_.find(key_);
  if (found == sequences_.end()) {
    if (has_nvtx_profiler()) return false;  // Its timeline would show graphs, without the kernels' names.
    if (sequences_.size() == most_sequences) sequences_.clear();
    found = sequences_.try_emplace(key_).first;
  }
  Sequence& sequence = found->second;
  if (sequence.runs < runs_before_first) {
    ++sequence.runs;
    return false;
  }
  KernelGraph* nearest = nullptr;
  std::size_t least = launches.size() + 1;
  for (const std::unique_ptr<KernelGraph>& graph : sequence.graphs) {
    const std::size_t differences = graph->differences(launches);
    if (differences < least) nearest = graph.get();
    least = std::min(least, differences);
  }
  if (least != 0 && sequence.graphs.size() < graphs_per_sequence)
    nearest = sequence.graphs.emplace_back(std::make_unique<KernelGraph>(context_)).get();
  if (least != 0 && !nearest->hold(launches)) {
    sequences_.erase(found);
    return false;
  }
  nearest->launch(stream);
  return true;
}

void Replayer::forget() noexcept {
  const std::lock_guard lock(mutex_);
  sequences_.clear();
}

}  // namespace cutwater::backend::cuda
