#pragma once

// Where the CPU device's allocations lie among the host's addresses. Each has unused addresses on both sides,
// at least as many as it has bytes, so that a kernel that overruns one is caught before it reaches another.
//
// A slab is one mapping, cut into equal slots. A large allocation has a slab to itself. Small ones of a size
// share slabs, whose slots are handed out in bit-reversed order, so that the gaps start wide and halve only
// as the slab fills:
//
//     slot     0  1  2  3  4  5  6  7
//     rank     0  4  2  6  1  5  3  7     The lowest free rank is taken next.

#include <array>
#include <map>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cpu/lanes/mask.hpp"
#include "core/link.hpp"

namespace cutwater::backend::cpu {

/// One thread at a time may use it.
class Slabs {
 public:
  Slabs() = default;
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs();

  /// Zeroed memory, aligned to 256 bytes and to `alignment`, or 0 if the system has no addresses for it.
  Address take(u64 bytes, u64 alignment);

  /// Says that the contents are no longer needed. The addresses stay mapped, and are not used again before
  /// `release`.
  void discard(Address address) noexcept;
  void release(Address address) noexcept;

 private:
  /// Shared slabs are for 1 KiB and less, 2 KiB, and so on to 64 KiB.
  static constexpr int size_classes = 7;

  struct Slab {
    u64 mapping_bytes = 0;
    Address first = 0;  // Of slot 0.
    u64 pitch = 0;
    int rank_bits = 0;
    int size_class = 0;
    u32 never_taken = 0;        // Ranks from this one on are still as the system gave them.
    std::vector<u32> released;  // A heap of ranks, lowest first.
    u32 live = 0;               // Slots that are taken and not discarded.
    Link<Slab> link;            // In `with_room_`.

    u32 taken() const { return never_taken - static_cast<u32>(released.size()); }
    u32 slots() const { return u32{1} << rank_bits; }
  };

  using ByMapping = std::map<Address, Slab>;

  Slab* map_slab(u64 bytes, u64 gap, u64 alignment, int rank_bits);
  Address take_alone(u64 bytes, u64 alignment);
  Address take_shared(u64 bytes);
  ByMapping::iterator holder_of(Address address) { return std::prev(slabs_.upper_bound(address)); }

  ByMapping slabs_;
  std::array<Link<Slab>*, size_classes> with_room_{};
};

}  // namespace cutwater::backend::cpu
