#include "array/trace/schedule_cache.hpp"

#include <algorithm>
#include <bit>

namespace cutwater::detail {
namespace {

/// Room for some ten thousand small steps, so that a function whose loop moves over an image's pixels finds
/// its schedules when it is called again.
constexpr std::size_t generation_bytes = 16 << 20;

std::uint64_t hash_of(std::span<const std::uint64_t> key) {
  std::uint64_t hash = key.size();
  for (const std::uint64_t word : key) hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
  return hash;
}

/// Roughly.
std::size_t bytes_of(const CachedSchedule& cached) {
  std::size_t bytes = sizeof cached + 2 * cached.key.size() * sizeof(std::uint64_t);
  for (const Step& step : cached.schedule.steps) bytes += 2 * sizeof step + step.kernel.parameters.size();
  return bytes;
}

Costs costs_of(const DeviceState& device) {
  const backend::Properties& properties = device.properties();
  const auto costs = device.kind() == DeviceKind::cuda ? Costs::of_gpu : Costs::of_cpu;
  return costs(
      {properties.multiprocessors, properties.max_threads_per_multiprocessor, properties.max_shared_per_block,
       device.kind() != DeviceKind::cuda, properties.max_cluster > 1},
      properties.total_memory);
}

}  // namespace

ScheduleCache::ScheduleCache(const DeviceState& device) : costs_(costs_of(device)) {}

std::shared_ptr<CachedSchedule> ScheduleCache::look_up(const Snapshot& snapshot) {
  const std::span<const std::uint64_t> key = snapshot.key();
  const std::uint64_t hash = hash_of(key);
  const auto find_in = [&](const Generation& generation) {
    const auto found = generation.find(hash);
    return found != generation.end() && std::ranges::equal(found->second->key, key) ? found->second : nullptr;
  };
  std::shared_ptr<CachedSchedule> cached = find_in(young_);
  if (cached) return cached;
  cached = find_in(old_);
  if (!cached) {
    Dataflow flow = snapshot.dataflow();
    cached = std::make_shared<CachedSchedule>(CachedSchedule{{key.begin(), key.end()}, make(flow)});
    cached->kernels.resize(cached->schedule.steps.size());
  }
  keep(hash, cached);
  return cached;
}

void ScheduleCache::keep(std::uint64_t hash, const std::shared_ptr<CachedSchedule>& schedule) {
  const std::size_t bytes = bytes_of(*schedule);
  if (bytes > generation_bytes) return;
  if (young_bytes_ + bytes > generation_bytes) {
    old_ = std::exchange(young_, {});
    young_bytes_ = 0;
  }
  young_[hash] = schedule;
  young_bytes_ += bytes;
}

}  // namespace cutwater::detail
