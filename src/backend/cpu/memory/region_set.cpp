#include "backend/cpu/memory/region_set.hpp"

#include <bit>

namespace cutwater::backend::cpu {

void RegionSet::add(Region region) {
  ++groups_[std::bit_width(region.bytes)][{region.address, region.bytes}];
}

void RegionSet::remove(Region region) noexcept {
  const auto group = groups_.find(std::bit_width(region.bytes));
  if (group == groups_.end()) return;
  const auto found = group->second.find({region.address, region.bytes});
  if (found != group->second.end() && --found->second == 0) group->second.erase(found);
  if (group->second.empty()) groups_.erase(group);
}

std::optional<Region> RegionSet::find(Region region) const {
  for (const auto& [width, group] : groups_) {
    for (auto next = group.upper_bound({region.address, ~u64{0}}); next != group.begin();) {
      const auto [address, bytes] = (--next)->first;
      if ((region.address - address) >> width != 0) break;
      if (holds({address, bytes}, region)) return Region{address, bytes};
    }
  }
  return std::nullopt;
}

}  // namespace cutwater::backend::cpu
