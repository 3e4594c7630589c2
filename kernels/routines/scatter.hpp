#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// Finds the last of the indices that name each place. A slot holds that one's number plus one, in 32 bits.
struct Claims {
  u64 offsets;  ///< One int64 for each index.
  i64 count;
  u64 slots;      ///< Zero where no place is named twice, or it does not matter which index wins.
  int hash_bits;  ///< If not 0, the slots are a hash table. Otherwise there is one for each place.
  i64 lowest;     ///< Of the offsets.
  Divisor step;   ///< Between places.
};

struct ScatterAxis {
  Divisor length;
  i64 target;  ///< This step and the next are in bytes.
  i64 value;
  i64 index;
};

struct ScatterParameters {
  static constexpr int threads = 256;
  static constexpr int unroll = 4;
  static constexpr int most_axes = 16;

  Claims claims;
  u64 target;
  u64 values;
  i64 count;
  int element_size;  ///< What the offsets count.
  int rank;
  ScatterAxis axes[most_axes];  ///< Fastest first.
};

}  // namespace cutwater::kernels
