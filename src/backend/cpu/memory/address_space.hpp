#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "backend/cpu/memory/region_set.hpp"
#include "backend/cpu/memory/slabs.hpp"
#include "backend/cpu/memory/written.hpp"
#include "core/system/host_pages.hpp"

namespace cutwater::backend::cpu {

/// A count of the changes to an address space. Queued work sees the space as it was at its own epoch.
using Epoch = u64;

/// For seeing the space as it is now.
inline constexpr Epoch latest_epoch = ~Epoch{0} - 1;

/// A `hidden` buffer has addresses at which the host finds nothing, as a GPU's memory has.
enum class Use : u8 { buffer, pinned, variable, constant, heap, hidden };

/// An allocation, or attached memory, as it is at one epoch.
struct Extent {
  Address address = 0;
  u64 bytes = 0;
  bool freed = false;
  Use use = Use::buffer;
  std::string name;                  ///< Of a module's variable.
  std::shared_ptr<Written> written;  ///< Null where nobody keeps track.
  bool is_ours = false;              ///< Otherwise it is attached.
  bool host_sees = false;            ///< It is pinned, or has been lent.
  Epoch since = 0;                   ///< Tells this owner of a reused allocation from the others.
  Address shift = 0;                 ///< From its addresses to where the host has its bytes.

  std::byte* data(Address at) const { return reinterpret_cast<std::byte*>(at + shift); }
};

/// The global memory of one device. Any thread may use it.
class AddressSpace {
 public:
  /// Zeroed memory, or 0 if there is not enough.
  Address allocate(u64 bytes, Use use, std::string name = {}, u64 alignment = 1);
  void free(Address address) noexcept;
  u64 free_bytes() const;

  /// Frees what a kernel allocated. Returns false if `address` is not the start of such a block.
  bool free_from_heap(Address address);
  void set_heap_limit(u64 bytes) { heap_limit_ = bytes; }

  void set_extent(Address address, u64 bytes) noexcept;
  /// With a `mirror`, the bytes are used there, and not at their own addresses.
  void attach(Region region, std::byte* mirror = nullptr);
  void detach(Region region) noexcept;

  /// The present epoch, whose extents are kept until the matching `unpin`.
  Epoch pin();
  void unpin(Epoch epoch);

  /// What holds all of `region`.
  std::optional<Extent> find(Region region, Epoch epoch) const;

  /// What is closest to `address`, freed or not, if anything is close.
  std::optional<Extent> nearest(Address address, Epoch epoch) const;

  /// Changes when a kernel frees memory, which makes what `find` has given stale.
  u64 heap_version() const { return heap_version_.load(std::memory_order_relaxed); }

 private:
  static constexpr Epoch never = latest_epoch + 1;

  /// One owner's use of an allocation. Ending it takes no memory, so a drop works when there is none.
  struct State {
    u64 bytes = 0;
    std::shared_ptr<Written> written;
    Epoch freed_at = never;
    Epoch since = 0;
    bool is_lent = false;
  };

  struct Allocation {
    u64 capacity = 0;
    Use use = Use::buffer;
    std::string name;
    std::map<Epoch, State> states;
    Address shift = 0;

    Extent at(Address address, Epoch epoch) const;
  };

  using Allocations = std::map<Address, Allocation>;

  Epoch oldest_pinned() const { return pins_.empty() ? epoch_ : pins_.begin()->first; }
  std::shared_ptr<Written> track(u64 bytes) noexcept;
  void retire(Allocations::iterator allocation) noexcept;
  bool release_oldest_retired() noexcept;

  mutable std::mutex mutex_;
  const u64 total_bytes_ = physical_memory();
  Slabs slabs_;
  Allocations allocations_;
  RegionSet attached_;
  std::map<Address, Address> mirrors_;  // Shifts, by the starts of attached regions.
  std::map<Epoch, int> pins_;
  std::deque<std::pair<Address, Epoch>> retired_;  // Freed, but still mapped, so that a late access is known.
  u64 retired_bytes_ = 0;
  Epoch epoch_ = 0;
  u64 allocated_bytes_ = 0;
  u64 heap_bytes_ = 0;
  std::atomic<u64> heap_limit_{u64{8} << 20};  // As on a GPU.
  std::atomic<u64> heap_version_{0};
  std::optional<unsigned> settings_seen_;
  bool checking_ = false;
};

}  // namespace cutwater::backend::cpu
