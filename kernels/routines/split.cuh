#pragma once

// Splits rows around some pivots, into the part below the least, the part equal to it, the part up to the
// next, and so on. Each part keeps its order. A warp takes a piece of a row, and goes over it twice: first to
// count its elements of each part, and then, given the running totals of the counts, to move them.

#include "routines/keys.cuh"
#include "routines/select.hpp"

namespace cutwater::kernels {

enum class SplitStep { count, move_elements, move_positions };

template <int size, bool floating, SplitStep step>
struct Split {
  using Parameters = SplitParameters;
  using Element = typename Keys<size>::Element;
  using Key = typename Keys<size>::Key;
  static constexpr int threads = split_threads;
  static constexpr int items = split_items;

  static CUTWATER_INLINE void run(const Parameters& p) {
    int piece = blockIdx.x * (threads / 32) + warp_number();
    const i64 row = divide(piece, p.pieces);
    if (row >= p.rows) return;
    const int lane = lane_number();
    const int part_count = 2 * p.pivot_count + 1;
    const u64 source = p.source + row * p.length * size;
    const u64 own_count = p.counts + ((row * part_count + lane) * p.pieces.value + piece) * sizeof(u32);
    const auto key_of = [&](Key bits) { return Keys<size>::of(bits, p.coding, floating); };
    const Key own_pivot =
        key_of(element_at<const Element>(p.pivots, row * p.pivot_count + min(lane, p.pivot_count - 1)));
    u32 cursor = step != SplitStep::count && lane < part_count ? element_at<const u32>(own_count, 0) : 0;

    const int end = min((piece + 1) * p.piece_length, p.length);
#pragma unroll 1
    for (int start = piece * p.piece_length; start < end; start += 32 * items) {
      const int first = start + lane;
      Key elements[items] = {};
      int parts[items] = {};
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (first + 32 * k < end) elements[k] = element_at<const Element>(source + i64{first} * size, 32 * k);
      }
#pragma unroll 1
      for (int number = 0; number < p.pivot_count; ++number) {
        const Key pivot = __shfl_sync(whole_warp, own_pivot, number);
#pragma unroll
        for (int k = 0; k < items; ++k)
          parts[k] += (key_of(elements[k]) > pivot) + (key_of(elements[k]) >= pivot);
      }

      // A vote on each bit of the parts tells each lane which lanes hold elements of its own part.
      u32 members[items];
#pragma unroll
      for (int k = 0; k < items; ++k) members[k] = __ballot_sync(whole_warp, first + 32 * k < end);
#pragma unroll 1
      for (int bit = 1; bit < part_count; bit *= 2) {
        const u32 flip = (lane & bit) != 0 ? 0 : whole_warp;
#pragma unroll
        for (int k = 0; k < items; ++k) members[k] &= __ballot_sync(whole_warp, (parts[k] & bit) != 0) ^ flip;
      }
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if constexpr (step != SplitStep::count) {
          const u32 place = __shfl_sync(whole_warp, cursor, parts[k]) +
                            __popc(__shfl_sync(whole_warp, members[k], parts[k]) & earlier_lanes());
          // A place is beyond the row only if another thread has changed the row since it was counted.
          if (first + 32 * k < end && place < p.length) {
            if constexpr (step == SplitStep::move_positions) {
              element_at<i64>(p.results + row * p.length * sizeof(i64), place) = first + 32 * k;
            } else {
              element_at<Element>(p.results + row * p.length * size, place) = elements[k];
            }
          }
        }
        cursor += __popc(members[k]);
      }
    }
    if (step == SplitStep::count && lane < part_count) element_at<u32>(own_count, 0) = cursor;
  }
};

}  // namespace cutwater::kernels
