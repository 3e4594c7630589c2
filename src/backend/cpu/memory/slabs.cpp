#include "backend/cpu/memory/slabs.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "core/numbers/rounding.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/host_pages.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u64 any_page = u64{1} << 16;  // A multiple of the page size on every system.
constexpr u64 large_page = u64{1} << 21;
constexpr u64 widest_gap = u64{1} << 28;
constexpr u64 slot_alignment = 256;
constexpr int smallest_class_bits = 10;

/// A slab of the smallest class has 2^13 slots, in 18 MiB. Its first 256 are over 64 KiB apart.
constexpr int most_rank_bits = 13;

/// Turns a rank into a slot's number, and back.
u32 reverse_bits(u32 number, int bits) {
  u32 reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (number >> bit & 1);
  return reversed;
}

std::byte* pointer_to(Address address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace

Slabs::~Slabs() {
  for (const auto& [mapping, slab] : slabs_) unmap_pages(pointer_to(mapping), slab.mapping_bytes);
}

Address Slabs::take(u64 bytes, u64 alignment) {
  const bool small = bytes <= u64{1} << (smallest_class_bits + size_classes - 1);
  return small && alignment <= slot_alignment ? take_shared(bytes) : take_alone(bytes, alignment);
}

Slabs::Slab* Slabs::map_slab(u64 bytes, u64 gap, u64 alignment, int rank_bits) {
  // What can throw comes before the mapping.
  ByMapping staged;
  Slab& slab = staged[0];
  slab.released.reserve(std::size_t{1} << rank_bits);
  slab.rank_bits = rank_bits;
  slab.pitch = bytes >> rank_bits;
  slab.mapping_bytes = round_up(bytes, any_page) + 2 * gap + alignment;
  const auto mapping = reinterpret_cast<Address>(
      hold_address_reserve() ? reserve_pages(slab.mapping_bytes, gap - any_page) : nullptr);
  if (mapping == 0) return nullptr;
  slab.first = round_up(mapping + gap, alignment);
  auto node = staged.extract(staged.begin());
  node.key() = mapping;
  return &slabs_.insert(std::move(node)).position->second;
}

Address Slabs::take_alone(u64 bytes, u64 alignment) {
  const bool large = bytes >= large_page;
  const u64 gap = round_up(std::clamp(bytes, any_page, widest_gap), any_page);
  Slab* slab = map_slab(std::max<u64>(bytes, 1), gap, std::max(alignment, large ? large_page : any_page), 0);
  if (slab == nullptr) return 0;
  if (large) prefer_huge_pages(pointer_to(slab->first), bytes / large_page * large_page);
  slab->never_taken = slab->live = 1;
  return slab->first;
}

Address Slabs::take_shared(u64 bytes) {
  const int size_class = std::bit_width((std::max<u64>(bytes, 1) - 1) >> smallest_class_bits);
  if (with_room_[size_class] == nullptr) {
    // Not a power of two, since a wrong index is often off by one of those, and would land on a neighbour.
    const u64 pitch = (u64{2} << (smallest_class_bits + size_class)) + slot_alignment;
    const int rank_bits = most_rank_bits - size_class;
    Slab* fresh = map_slab(pitch << rank_bits, any_page, any_page, rank_bits);
    if (fresh == nullptr) return 0;
    avoid_huge_pages(pointer_to(fresh->first), pitch << rank_bits);
    fresh->size_class = size_class;
    fresh->link.link(with_room_[size_class], fresh);
  }
  Slab& slab = *with_room_[size_class]->owner();
  const bool reused = !slab.released.empty();
  const u32 rank = reused ? slab.released.front() : slab.never_taken++;
  const Address address = slab.first + reverse_bits(rank, slab.rank_bits) * slab.pitch;
  if (reused) {
    std::ranges::pop_heap(slab.released, std::greater{});
    slab.released.pop_back();
    std::memset(pointer_to(address), 0, bytes);
  }
  ++slab.live;
  if (slab.taken() == slab.slots()) slab.link.unlink();
  return address;
}

void Slabs::discard(Address address) noexcept {
  auto& [mapping, slab] = *holder_of(address);
  if (--slab.live == 0) discard_pages(pointer_to(mapping), slab.mapping_bytes);
}

void Slabs::release(Address address) noexcept {
  const auto holder = holder_of(address);
  auto& [mapping, slab] = *holder;
  if (slab.taken() == 1) {
    slab.link.unlink();
    unmap_pages(pointer_to(mapping), slab.mapping_bytes);
    slabs_.erase(holder);
    return;
  }
  if (slab.taken() == slab.slots()) slab.link.link(with_room_[slab.size_class], &slab);
  slab.released.push_back(
      reverse_bits(static_cast<u32>((address - slab.first) / slab.pitch), slab.rank_bits));
  std::ranges::push_heap(slab.released, std::greater{});
}

}  // namespace cutwater::backend::cpu
