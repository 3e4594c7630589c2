#pragma once

// Each index claims the slot of the place that it names, by an atomic maximum, so the last one wins whatever
// the order. An atomic that misses the cache reads and writes a whole sector of memory. So claims on more
// slots than the cache holds are first sorted by window, and then made one window after another.

#include "routines/blocks.cuh"
#include "routines/claims.hpp"

namespace cutwater::kernels {

CUTWATER_INLINE i64 offset_of(const Claims& claims, i64 index) {
  return element_at<const i64>(claims.offsets, index);
}

CUTWATER_INLINE u64 place_number(const Claims& claims, i64 offset) {
  i64 distance = offset - claims.lowest;
  return divide(distance, claims.step);
}

/// The slot for `offset`, and its claim. `visit` gives a slot's claim, or 0 to settle for that slot.
template <class Visit>
CUTWATER_INLINE Pair<u32*, u32> find_slot(const Claims& claims, i64 offset, const Visit& visit) {
  const bool hashed = claims.hash_bits != 0;
  u64 slot = place_number(claims, offset);
  if (hashed) slot = slot * 0x9e3779b97f4a7c15 >> (64 - claims.hash_bits);
  for (;; slot = (slot + 1) & ((u64{1} << claims.hash_bits) - 1)) {
    u32* const place = global_pointer<u32>(claims.slots + 4 * slot);
    const u32 claim = visit(place);
    if (!hashed || claim == 0 || offset_of(claims, claim - 1) == offset) return {place, claim};
  }
}

/// A thread for each index.
struct Claim {
  using Parameters = Claims;
  static constexpr int threads = Claims::threads;

  static CUTWATER_INLINE void run(const Claims& claims) {
    const i64 index = i64{blockIdx.x} * threads + threadIdx.x;
    const i64 offset = index < claims.count ? offset_of(claims, index) : nowhere;
    if (offset < nowhere / 2) return;
    const auto own = static_cast<u32>(index + 1);
    const auto take_if_free = [&](u32* slot) { return claims.hash_bits != 0 ? atomicCAS(slot, 0, own) : 0; };
    const auto [slot, rival] = find_slot(claims, offset, take_if_free);
    if (claims.hash_bits == 0 || rival != 0) atomicMax(slot, own);
  }
};

/// A block for each tile, which it cuts into runs.
struct SortClaims {
  using Parameters = ClaimRuns;
  static constexpr int threads = Claims::threads;
  static constexpr int items = ClaimRuns::tile / threads;

  static CUTWATER_INLINE void run(const ClaimRuns& runs) {
    __shared__ uint2 records[ClaimRuns::tile];
    __shared__ int starts[ClaimRuns::most_windows];  // First the runs' lengths.
    const Claims& claims = runs.claims;
    const i64 first = i64{blockIdx.x} * ClaimRuns::tile;
    const auto index_of = [&](int item) { return first + item * threads + threadIdx.x; };

    i64 offsets[items];
#pragma unroll
    for (int k = 0; k < items; ++k)
      offsets[k] = index_of(k) < claims.count ? offset_of(claims, index_of(k)) : nowhere;
    starts[threadIdx.x] = 0;
    __syncthreads();

    u32 slots[items];
    int ranks[items];
#pragma unroll
    for (int k = 0; k < items; ++k) {
      slots[k] = place_number(claims, offsets[k]);
      ranks[k] = offsets[k] < nowhere / 2 ? -1 : atomicAdd(starts + (slots[k] >> runs.window_bits), 1);
    }
    __syncthreads();

    // Ordered indices put a whole tile in one window. Those claims are made at once, and leave the runs
    // empty.
    const bool is_ordered = __syncthreads_or(starts[threadIdx.x] == ClaimRuns::tile);
    const int length = is_ordered ? 0 : starts[threadIdx.x];
    const Prefix<int> lengths = prefix_of_threads<threads>(length);
    starts[threadIdx.x] = lengths.before;
    if (threadIdx.x < runs.windows)
      element_at<u16>(runs.ends, i64{blockIdx.x} * runs.windows + threadIdx.x) = lengths.before + length;
    __syncthreads();

#pragma unroll
    for (int k = 0; k < items; ++k) {
      const auto claim = static_cast<u32>(index_of(k) + 1);
      if (is_ordered) {
        atomicMax(&element_at<u32>(claims.slots, slots[k]), claim);
      } else if (ranks[k] >= 0) {
        records[starts[slots[k] >> runs.window_bits] + ranks[k]] = {slots[k], claim};
      }
    }
    __syncthreads();
    for (int at = threadIdx.x; at < lengths.total; at += threads)
      element_at<uint2>(runs.records, first + at) = records[at];
  }
};

/// A warp for each run, with all of a window's before the next one's.
struct ClaimInRuns {
  using Parameters = ClaimRuns;
  static constexpr int threads = Claims::threads;
  static constexpr int unroll = 4;

  static CUTWATER_INLINE void run(const ClaimRuns& runs) {
    i64 tile = i64{blockIdx.x} * (threads / 32) + warp_number();
    const i64 window = divide(tile, runs.tiles);
    if (window >= runs.windows) return;
    const i64 own = tile * runs.windows + window;
    const int start = window == 0 ? 0 : element_at<const u16>(runs.ends, own - 1);
    const int end = element_at<const u16>(runs.ends, own);
#pragma unroll 1
    for (int at = start + lane_number(); at < end; at += 32 * unroll) {
      uint2 records[unroll] = {};
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        if (at + 32 * k < end)
          records[k] = element_at<const uint2>(runs.records, tile * ClaimRuns::tile + at + 32 * k);
      }
#pragma unroll
      for (const uint2& record : records) {
        if (record.y != 0) atomicMax(&element_at<u32>(runs.claims.slots, record.x), record.y);
      }
    }
  }
};

}  // namespace cutwater::kernels
