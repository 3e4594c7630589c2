#pragma once

// Keeps the elements that a mask selects. The host needs their number to make the result, so one kernel
// counts them by chunk, and the counts then tell each block of the other where to write.

#include "routines/blocks.cuh"
#include "routines/compaction.hpp"

namespace cutwater::kernels {

struct CountSelected {
  using Parameters = CompactionParameters;
  static constexpr int threads = compaction_threads;

  static CUTWATER_INLINE u32 nonzero_bytes(u32 bits) {
    return __popc((((bits & 0x7f7f7f7f) + 0x7f7f7f7f) | bits) & 0x80808080);
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    const u64 first = p.mask + blockIdx.x * p.chunk;
    const u64 end = min(first + p.chunk, p.mask + p.size);
    const u64 first_word = min((first + 15) & ~u64{15}, end);
    const u64 end_of_words = max(end & ~u64{15}, first_word);
    u32 count = 0;
    if (first + threadIdx.x < first_word) count += element_at<const u8>(first, threadIdx.x) != 0;
    if (end_of_words + threadIdx.x < end) count += element_at<const u8>(end_of_words, threadIdx.x) != 0;
#pragma unroll 4
    for (u64 address = first_word + 16 * threadIdx.x; address < end_of_words; address += 16 * threads) {
      const uint4 word = *global_pointer<const uint4>(address);
      count += nonzero_bytes(word.x) + nonzero_bytes(word.y) + nonzero_bytes(word.z) + nonzero_bytes(word.w);
    }
    const u32 total = prefix_of_threads<threads>(count).total;
    if (threadIdx.x == 0) element_at<u32>(p.counts, blockIdx.x) = total;
  }
};

/// Writes the selected elements of `size` bytes, or their positions if that is 0.
template <int size>
struct Compact {
  using Parameters = CompactionParameters;
  using Value = typename Choose<size == 16, uint4, Unsigned<size == 0 ? 8 : size>>::Type;
  static constexpr int threads = compaction_threads;
  static constexpr int items = size == 16 ? 4 : 8;

  /// Takes `count` elements from `first` on, and says how many it wrote. Only a mask that another thread has
  /// changed since it was counted can select more than there is `room` for.
  static CUTWATER_INLINE int compact_tile(const Parameters& p, i64 first, int count, u64 target, u32 room) {
    const int own = first_in_warp_order(items);
    u8 selected[items];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      selected[k] = own + 32 * k < count ? element_at<const u8>(p.mask + first + own, 32 * k) : 0;
    }
    Value values[items] = {};
    int places[items];
    int in_warp = 0;
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if constexpr (size == 0) {
        values[k] = first + own + 32 * k;
      } else if (selected[k] != 0) {
        values[k] = element_at<const Value>(p.source + (first + own) * size, 32 * k);
      }
      const u32 votes = __ballot_sync(whole_warp, selected[k] != 0);
      places[k] = in_warp + __popc(votes & earlier_lanes());
      in_warp += __popc(votes);
    }
    __syncthreads();
    const Prefix<int> warps = prefix_of_warps<threads>(in_warp);
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const u32 place = warps.before + places[k];
      if (selected[k] != 0 && place < room) element_at<Value>(target, place) = values[k];
    }
    return min(static_cast<u32>(warps.total), room);
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    u32 room = element_at<const u32>(p.counts, blockIdx.x);
    i64 earlier = 0;
    for (u32 chunk = threadIdx.x; chunk < blockIdx.x; chunk += threads) {
      earlier += element_at<const u32>(p.counts, chunk);
    }
    u64 target = p.target + prefix_of_threads<threads>(earlier).total * sizeof(Value);
    const i64 end = min((blockIdx.x + 1) * p.chunk, p.size);
    for (i64 first = blockIdx.x * p.chunk; first < end && room != 0; first += threads * items) {
      const int written = compact_tile(p, first, min(end - first, i64{threads * items}), target, room);
      target += written * sizeof(Value);
      room -= written;
    }
  }
};

}  // namespace cutwater::kernels
