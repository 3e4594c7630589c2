#pragma once

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// The device draws with it, and the host derives keys with it.

#include "geometry.hpp"

namespace cutwater::kernels {

/// Four 32-bit words, the first in the low half of `low`.
struct Bits128 {
  u64 low;
  u64 high;
};

inline unsigned high_product(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);  // Written as below, it draws the whole round into 64-bit arithmetic.
#else
  return static_cast<unsigned>(u64{a} * b >> 32);
#endif
}

/// For each key, a permutation of the counters that passes for a random one.
__attribute__((always_inline)) inline Bits128 philox(Bits128 counter, u64 key) {
  using Word = unsigned;
  constexpr Word multipliers[] = {0xD2511F53, 0xCD9E8D57};
  Word x[] = {static_cast<Word>(counter.low), static_cast<Word>(counter.low >> 32),
              static_cast<Word>(counter.high), static_cast<Word>(counter.high >> 32)};
  for (Word round = 0; round < 10; ++round) {
    const Word first = x[0];
    x[0] = high_product(multipliers[1], x[2]) ^ x[1] ^ (static_cast<Word>(key) + round * 0x9E3779B9);
    x[1] = multipliers[1] * x[2];
    x[2] = high_product(multipliers[0], first) ^ x[3] ^ (static_cast<Word>(key >> 32) + round * 0xBB67AE85);
    x[3] = multipliers[0] * first;
  }
  return {u64{x[1]} << 32 | x[0], u64{x[3]} << 32 | x[2]};
}

}  // namespace cutwater::kernels
