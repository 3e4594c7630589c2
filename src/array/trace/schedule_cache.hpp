#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "array/codegen/kernel_table.hpp"
#include "array/schedule/schedule.hpp"
#include "array/trace/snapshot.hpp"

namespace cutwater::detail {

struct CachedSchedule {
  std::vector<std::uint64_t> key;
  Schedule schedule;
  std::vector<std::shared_ptr<GeneratedKernel>> kernels;  ///< One for each step, once it has been looked up.
};

/// One device's recent schedules, by structure. What it holds changes only how long a flush takes.
class ScheduleCache {
 public:
  explicit ScheduleCache(const DeviceState& device);

  std::shared_ptr<CachedSchedule> find_or_make(const Snapshot& snapshot) {
    if (!latest_ || !std::ranges::equal(latest_->key, snapshot.key())) latest_ = look_up(snapshot);
    return latest_;
  }

  Schedule make(Dataflow& flow) { return make_schedule(flow, costs_, choices_); }

 private:
  using Generation = std::unordered_map<std::uint64_t, std::shared_ptr<CachedSchedule>>;

  std::shared_ptr<CachedSchedule> look_up(const Snapshot& snapshot);
  void keep(std::uint64_t hash, const std::shared_ptr<CachedSchedule>& schedule);

  Costs costs_;
  TileChoices choices_;
  Generation young_;  // When it is full it becomes the old one, from which each use moves a schedule back.
  Generation old_;
  std::size_t young_bytes_ = 0;
  std::shared_ptr<CachedSchedule> latest_;  // A loop asks for it again, which then takes no hash.
};

}  // namespace cutwater::detail
