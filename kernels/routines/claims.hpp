#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// Finds the last of the indices that name each place. A slot holds that one's number plus one, in 32 bits.
struct Claims {
  static constexpr int threads = 256;

  u64 offsets;  ///< One int64 for each index.
  i64 count;
  u64 slots;      ///< Zero where no place is named twice, or it does not matter which index wins.
  int hash_bits;  ///< If not 0, the slots are a hash table. Otherwise there is one for each place.
  i64 lowest;     ///< Of the offsets.
  Divisor step;   ///< Between places.
};

/// Claims on fewer than 2^32 slots, one for each place. The indices are cut into tiles, and the slots into
/// windows. A run is the claims of one tile on one window.
struct ClaimRuns {
  static constexpr int tile = 16 * Claims::threads;
  static constexpr int most_windows = Claims::threads;

  Claims claims;
  u64 records;  ///< A slot's number and its claim, in 32 bits each. Each tile's runs lie in order.
  u64 ends;     ///< For each tile, where each of its runs ends, in 16 bits.
  Divisor tiles;
  int windows;
  int window_bits;  ///< A window has two to this power of slots.
};

}  // namespace cutwater::kernels
