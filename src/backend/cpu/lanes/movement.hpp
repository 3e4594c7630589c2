#pragma once

// The loops that move lanes about without computing anything. Lane arrays always start at thread 0.

#include "backend/cpu/lanes/value.hpp"
#include "backend/cpu/lanes/versions.hpp"

namespace cutwater::backend::cpu {

/// Asks which threads' addresses lie in one piece of memory.
struct AddressScan {
  Input addresses;
  u64 displacement;  ///< Added to each address, in the address's own width.
  u64 start;
  u32 last_offset;  ///< The highest at which an access still fits. It is below 2^31.
  u32 bytes;        ///< Of one access, which must be aligned to it.
  Range warps;
  const Mask* threads;
};

/// What a scan finds, for the warps that it was asked about.
struct Placement {
  std::array<u32, most_threads> offsets;
  std::array<u32, most_warps> lanes;  ///< Those whose access fits, and is aligned.
  u32 dense_warps;                    ///< Those that are whole, and touch consecutive memory.
  bool complete;                      ///< Otherwise some lanes may be missing.
};

/// The loops for one width of lane.
struct LaneLoops {
  Versions<void(std::byte* lanes, u64 base, u64 step, Range warps)> fill;
  Versions<void(std::byte* warp, u64 value)> broadcast;
  Versions<void(std::byte* lanes, Input source, const Mask& threads, Range warps)> blend;
  Versions<bool(const std::byte* lanes, u64 value, Range threads)> all_equal;
  Versions<void(const AddressScan& scan, Placement& placement)> scan;
};

/// Narrow, then wide.
extern const std::array<LaneLoops, 2> lane_loops;

/// Sets the bits of `warps` from a predicate's lanes.
extern const Versions<void(const std::byte* lanes, Range warps, Mask& threads)> collect_predicate;

/// Gives each lane the value of the lane of its warp that `choices` names, or zero if that is not `present`.
extern const Versions<void(std::byte* lanes, Input values, Input choices, const Mask& present, Range warps)>
    permute_lanes;

/// The loops for one shape of access, such as four elements of two bytes. There is a register for each
/// element. The dense ones take the memory of the first thread of `warps`.
struct AccessLoops {
  Versions<void(std::byte* const* registers, const std::byte* memory, Range warps)> load_dense;
  Versions<void(const Input* registers, std::byte* memory, Range warps)> store_dense;
  Versions<void(std::byte* const* registers, const std::byte* memory, const u32* offsets, int warp,
                u32 lanes)>
      gather;
  /// For every thread of `warps`, each `step` bytes after the one before.
  Versions<void(std::byte* const* registers, const std::byte* memory, s64 step, Range warps)> load_strided;
  Versions<void(const Input* registers, std::byte* memory, const u32* offsets, int warp, u32 lanes)> scatter;
};

/// `bytes` is 1, 2, 4 or 8, and `elements` is 1, 2 or 4.
const AccessLoops& access_loops(int bytes, int elements);

}  // namespace cutwater::backend::cpu
