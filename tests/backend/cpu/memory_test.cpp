#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "backend/cpu/memory/address_space.hpp"

namespace cutwater::backend::cpu {
namespace {

std::vector<Address> sorted_allocations(AddressSpace& memory, int count, u64 bytes) {
  std::vector<Address> addresses(count);
  std::ranges::generate(addresses, [&] { return memory.allocate(bytes, Use::buffer); });
  std::ranges::sort(addresses);
  return addresses;
}

u64 least_distance(const std::vector<Address>& sorted) {
  u64 least = ~u64{0};
  for (std::size_t i = 1; i < sorted.size(); ++i) least = std::min(least, sorted[i] - sorted[i - 1]);
  return least;
}

TEST(CpuMemory, EveryAllocationHasAGapOfItsOwnSize) {
  for (const u64 bytes : {1, 1024, 1025, 5000, 65536, 65537, 3 << 20}) {
    AddressSpace memory;
    const std::vector<Address> addresses = sorted_allocations(memory, bytes <= 1024 ? 9000 : 300, bytes);
    EXPECT_NE(addresses[0], 0U);
    EXPECT_GE(least_distance(addresses), 2 * bytes) << bytes;
    EXPECT_TRUE(std::ranges::all_of(addresses, [](Address address) { return address % 256 == 0; })) << bytes;
  }
}

TEST(CpuMemory, FewSmallAllocationsLieFarApart) {
  AddressSpace memory;
  EXPECT_GT(least_distance(sorted_allocations(memory, 256, 512)), 65536U);
}

TEST(CpuMemory, ReusedAddressesAreZeroedAndNeverShared) {
  AddressSpace memory;
  std::mt19937 random(1);
  std::vector<Region> live;
  const auto is_filled = [](Region region, char value) {
    const auto* data = reinterpret_cast<const char*>(region.address);
    return std::all_of(data, data + region.bytes, [value](char byte) { return byte == value; });
  };
  for (int step = 0; step < 12000; ++step) {
    if (live.size() < 300) {
      const u64 bytes = 1 + random() % (step % 50 == 0 ? 70000 : 1500);
      const Region region{memory.allocate(bytes, Use::variable), bytes};
      ASSERT_TRUE(is_filled(region, 0));
      std::memset(reinterpret_cast<void*>(region.address), 1, bytes);
      live.push_back(region);
    } else {
      std::swap(live[random() % live.size()], live.back());
      ASSERT_TRUE(is_filled(live.back(), 1));
      memory.free(live.back().address);
      EXPECT_FALSE(memory.find(live.back(), latest_epoch));
      live.pop_back();
    }
  }
}

TEST(CpuMemory, AVariableHasTheAlignmentThatItAsksFor) {
  AddressSpace memory;
  for (const u64 alignment : {512, 4096, 1 << 22}) {
    for (int i = 0; i < 3; ++i) EXPECT_EQ(memory.allocate(8, Use::variable, "v", alignment) % alignment, 0U);
  }
}

TEST(CpuMemory, OverlappingRegionsAreFoundAsASearchOfAllWouldFindThem) {
  std::mt19937 random(2);
  const auto any_region = [&] { return Region{random() % 20000, 1 + random() % (1U << random() % 11)}; };
  std::vector<Region> regions(200);
  std::ranges::generate(regions, any_region);
  RegionSet set;
  for (const Region region : regions) {
    set.add(region);
    set.add(region);
    set.remove(region);
  }
  for (; regions.size() > 150; regions.pop_back()) set.remove(regions.back());
  for (int i = 0; i < 3000; ++i) {
    const Region wanted = any_region();
    const std::optional<Region> found = set.find(wanted);
    EXPECT_EQ(found.has_value(), std::ranges::any_of(regions, [&](Region r) { return holds(r, wanted); }));
    EXPECT_TRUE(!found || holds(*found, wanted));
  }
}

}  // namespace
}  // namespace cutwater::backend::cpu
