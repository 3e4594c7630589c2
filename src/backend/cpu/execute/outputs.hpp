#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "backend/cpu/execute/span.hpp"
#include "backend/cpu/memory/poison.hpp"

namespace cutwater::backend::cpu {

/// Unwinds a launch that has read poisoned memory.
struct ReadPoison {
  std::exception_ptr cause;
};

/// What one launch is said to read and write, and what becomes of that if it does not finish.
class Outputs {
 public:
  Outputs(AddressSpace& memory, std::span<const Touched> touched)
      : memory_(memory), touched_(touched.begin(), touched.end()) {}

  /// Call it before the first block. Throws ReadPoison if an input is poisoned.
  void begin(Epoch epoch);

  /// Whether some are poisoned, so that each access must be shown to `note`.
  bool are_watched() const noexcept { return !watched_.empty(); }

  /// A store cleans the bytes that it writes. Any other access to the rest throws ReadPoison.
  void note(Block& block, const Op& op, Intent intent) const;

  /// Call it before each store or atomic that reaches global memory.
  void note_store() noexcept {
    if (!has_stored_.load(std::memory_order_relaxed)) has_stored_ = true;
  }

  /// The library's kernels count their blocks' arrivals in a buffer that they do not name, and leave zeros
  /// there for the next launch. Show this each buffer that one of them updates atomically.
  void note_update(const Extent& buffer);

  /// Takes as inputs the allocations that only the `unwritten` ones among the parameters point into. People
  /// seldom declare their inputs const.
  void spare_inputs(Epoch epoch, std::span<const std::byte> parameters,
                    std::span<const std::size_t> unwritten);

  /// The buffers that the launch names, and only as inputs.
  std::vector<Region> declared_inputs(Epoch epoch) const;

  /// The buffers that only the `unwritten` ones among the parameters point into.
  std::vector<Region> proven_inputs(Epoch epoch, std::span<const std::byte> parameters,
                                    std::span<const std::size_t> unwritten) const;

  /// Call it once every block has stopped. Puts those zeros back, and returns what `poison` does. A user's
  /// kernel that stopped before its first store has left its outputs as they were, so any write cleans them.
  [[nodiscard]] bool abandon(Epoch epoch, const std::exception_ptr& cause, bool is_users) const;

 private:
  std::vector<Region> find_buffers(Epoch epoch, const std::function<bool(const Extent&)>& is_wanted) const;

  AddressSpace& memory_;
  std::vector<Touched> touched_;
  std::vector<std::shared_ptr<Poison>> watched_;
  std::atomic<bool> has_stored_{false};
  std::mutex mutex_;
  std::vector<Region> counters_;
};

}  // namespace cutwater::backend::cpu
