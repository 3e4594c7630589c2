#pragma once

#include <map>
#include <optional>
#include <utility>

#include "backend/backend.hpp"
#include "backend/cpu/lanes/mask.hpp"

namespace cutwater::backend::cpu {

/// Whether all of `inner` is in `outer`.
inline bool holds(Region outer, Region inner) {
  return inner.address >= outer.address && inner.bytes <= outer.bytes &&
         inner.address - outer.address <= outer.bytes - inner.bytes;
}

/// Regions that may overlap, and may be added more than once. They are grouped by size, so that a search
/// passes over only those that start near enough to matter.
class RegionSet {
 public:
  void add(Region region);

  /// Undoes one `add`, if there was one.
  void remove(Region region) noexcept;

  /// The smallest, within a factor of two, that holds all of `region`.
  std::optional<Region> find(Region region) const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [width, group] : groups_) {
      for (const auto& [region, count] : group) visit(Region{region.first, region.second});
    }
  }

 private:
  using Counts = std::map<std::pair<Address, u64>, u64>;
  std::map<int, Counts> groups_;  // By the bit width of the size.
};

}  // namespace cutwater::backend::cpu
