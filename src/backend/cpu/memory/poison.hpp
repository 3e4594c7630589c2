#pragma once

// Work that is stopped leaves its outputs half written, and they must not pass for results. So they are
// poisoned: work that would read them is skipped and poisons its own outputs, and the host's next read throws
// what stopped the first. An allocation is clean again once all its bytes have been written anew, or it has a
// new owner.
//
// The marks change as work runs, not as it is queued. They are the process's, since a copy between CPU
// devices carries them, and any thread may use them.

#include <exception>
#include <memory>
#include <span>
#include <string>

#include "backend/cpu/memory/address_space.hpp"

namespace cutwater::backend::cpu {

struct Poison {
  Poison(const Extent& poisoned, std::exception_ptr why, bool intact)
      : region{poisoned.address, poisoned.bytes},
        since(poisoned.since),
        cause(std::move(why)),
        is_intact(intact),
        rewritten(region.bytes),
        left(reinterpret_cast<const char*>(region.address), poisoned.host_sees ? region.bytes : 0) {}

  bool is_cleared() const {
    return (is_intact ? rewritten.any(0, region.bytes) : rewritten.all(0, region.bytes)) ||
           left != std::string_view(reinterpret_cast<const char*>(region.address), left.size());
  }

  const Region region;
  const Epoch since;
  const std::exception_ptr cause;
  const bool is_intact;  ///< None of it was written, so it is clean again after any write.
  Written rewritten;
  const std::string left;  ///< The bytes, if the host can write them. Only a change shows that it has.
};

/// False in nearly every process, and quick to ask.
bool any_poison() noexcept;

/// Null where the memory is clean.
std::shared_ptr<Poison> poison_in(const Extent& extent);

/// The same for memory of any CPU device, which its present owner has written.
std::shared_ptr<Poison> poison_at(Address address);

/// Says whether that is enough. It is not where the host reads one of them without asking us: the caller must
/// then report `cause` to the next wait.
[[nodiscard]] bool poison(std::span<const Extent> targets, const std::exception_ptr& cause,
                          bool are_intact = false);

/// For an allocation that is freed.
void forget_poison(Address address) noexcept;

}  // namespace cutwater::backend::cpu
