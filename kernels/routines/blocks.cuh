#pragma once

// What the kernels that scan, select and sort share. Their blocks are whole warps along x.

#include "indexing.cuh"

namespace cutwater::kernels {

constexpr u32 whole_warp = ~0U;

/// Element `index` of the dense array at `address`.
template <class T>
CUTWATER_INLINE T& element_at(u64 address, i64 index) {
  return *global_pointer<T>(address + index * sizeof(T));
}

CUTWATER_INLINE int lane_number() { return threadIdx.x % 32; }
CUTWATER_INLINE int warp_number() { return threadIdx.x / 32; }
CUTWATER_INLINE u32 earlier_lanes() { return (1U << lane_number()) - 1; }

/// Where a thread's first item is, when each warp takes `items` consecutive rows of 32.
CUTWATER_INLINE int first_in_warp_order(int items) { return warp_number() * 32 * items + lane_number(); }

/// A number for the block, from a counter that starts at zero. A block may wait for those with lower ones,
/// which have all started. CUDA promises no such thing of `blockIdx`. The whole block calls it, once.
CUTWATER_INLINE u32 take_ticket(u64 counter) {
  __shared__ u32 ticket;
  if (threadIdx.x == 0) {
    u32 taken;  // On the same written in C++, CUDA 12.6's compiler can loop for ever.
    asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(taken) : "l"(counter) : "memory");
    ticket = taken;
  }
  __syncthreads();
  return ticket;
}

template <class T>
struct Prefix {
  T before;
  T total;
};

/// Adds up an integer that each warp holds in its last lane. The whole block calls it, with a barrier between
/// one call and the next.
template <int threads, class T>
CUTWATER_INLINE Prefix<T> prefix_of_warps(T value) {
  __shared__ T totals[threads / 32];
  if (lane_number() == 31) totals[warp_number()] = value;
  __syncthreads();
  Prefix<T> prefix{0, 0};
#pragma unroll
  for (int warp = 0; warp < threads / 32; ++warp) {
    if (warp == warp_number()) prefix.before = prefix.total;
    prefix.total += totals[warp];
  }
  return prefix;
}

/// Likewise, for an integer that each thread holds.
template <int threads, class T>
CUTWATER_INLINE Prefix<T> prefix_of_threads(T value) {
  T through = value;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const T earlier = __shfl_up_sync(whole_warp, through, distance);
    if (lane_number() >= distance) through += earlier;
  }
  const Prefix<T> warps = prefix_of_warps<threads>(through);
  return {warps.before + through - value, warps.total};
}

}  // namespace cutwater::kernels
