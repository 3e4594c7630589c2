#pragma once

// Reading a dense run of elements in whole words, where their order does not matter.

#include "routines/blocks.cuh"

namespace cutwater::kernels {

/// Calls `visit` with the bits of each of `count` elements from `address` on. The whole block calls it, and
/// each element goes to one thread.
template <int size, int threads, class Visit>
CUTWATER_INLINE void visit_elements(u64 address, i64 count, const Visit& visit) {
  constexpr int unroll = size < 4 ? size : 4;
  const u64 end = address + count * size;
  const u64 first_word = min((address + 15) & ~u64{15}, end);
  const u64 end_of_words = max(end & ~u64{15}, first_word);

  // Sixteen threads take what lies before the words, and the next sixteen what lies after them.
  const bool is_before = threadIdx.x < 16;
  const u64 loose = is_before ? address + threadIdx.x * size : end_of_words + (threadIdx.x - 16) * size;
  if (loose < (is_before ? first_word : end)) visit(Bits<size>{element_at<const Unsigned<size>>(loose, 0)});

#pragma unroll 1
  for (u64 at = first_word + 16 * threadIdx.x; at < end_of_words; at += 16 * threads * unroll) {
    const int left = min(end_of_words - at, u64{16 * threads * unroll});
    uint4 words[unroll] = {};
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (16 * threads * k < left) words[k] = element_at<const uint4>(at, threads * k);
    }
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (16 * threads * k >= left) break;
      const u32 parts[] = {words[k].x, words[k].y, words[k].z, words[k].w};
#pragma unroll
      for (int byte = 0; byte < 16; byte += size) {
        if constexpr (size == 8) {
          visit(parts[byte / 4] | u64{parts[byte / 4 + 1]} << 32);
        } else {
          visit(u32{static_cast<Unsigned<size>>(parts[byte / 4] >> byte % 4 * 8)});
        }
      }
    }
  }
}

}  // namespace cutwater::kernels
