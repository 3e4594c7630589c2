#pragma once

// Histograms whose bins fit in shared memory.

#include "indexing.cuh"
#include "routines/bincount.hpp"

namespace cutwater::kernels {

/// Calls `visit(bin, weight)` for a fixed share of the elements. All of a block's threads make each call,
/// with a bin of -1 where they have no element.
template <class Label, class Weight, class Visit>
CUTWATER_INLINE void for_each_label(const BinParameters& parameters, const Visit& visit) {
  constexpr int threads = BinParameters::threads;
  constexpr int unroll = BinParameters::unroll;
#pragma unroll 1
  for (i64 start = i64{blockIdx.x} * threads * unroll; start < parameters.count;
       start += i64{gridDim.x} * threads * unroll) {
    u64 labels[unroll];
    Weight weights[unroll] = {};
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      const i64 at = start + k * threads + threadIdx.x;
      labels[k] = parameters.bins;
      if (at >= parameters.count) continue;
      labels[k] =
          *global_pointer<const Label>(parameters.labels + at * parameters.label_step * sizeof(Label));
      if constexpr (is_real<Weight>)
        weights[k] =
            *global_pointer<const Weight>(parameters.weights + at * parameters.weight_step * sizeof(Weight));
    }
#pragma unroll
    for (int k = 0; k < unroll; ++k)
      visit(labels[k] < static_cast<u64>(parameters.bins) ? static_cast<int>(labels[k]) : -1, weights[k]);
  }
}

/// Adds to `totals`, one int64 a bin. Integers add up alike in any order.
template <class Label>
struct CountBins {
  using Parameters = BinParameters;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    extern __shared__ u32 counts[];
    for (int bin = threadIdx.x; bin < parameters.bins; bin += threads) counts[bin] = 0;
    __syncthreads();
    for_each_label<Label, bool>(parameters, [&](int bin, bool) {
      if (bin >= 0) atomicAdd(counts + bin, 1);
    });
    __syncthreads();
    for (int bin = threadIdx.x; bin < parameters.bins; bin += threads) {
      if (counts[bin] != 0) atomicAdd(global_pointer<u64>(parameters.totals + 8 * bin), u64{counts[bin]});
    }
  }
};

/// The lanes of the warp that have the same value.
CUTWATER_INLINE u32 lanes_with(int value) {
#if __CUDA_ARCH__ >= 700
  return __match_any_sync(~0U, value);
#else
  u32 lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= __shfl_sync(~0U, value, lane) == value ? 1U << lane : 0;
  return lanes;
#endif
}

/// Writes one row of float64 `totals` for each block. Each warp has bins of its own, and the lanes that meet
/// in a bin take turns, so the order of the additions is fixed.
template <class Label, class Weight>
struct WeighBins {
  using Parameters = BinParameters;
  static constexpr int threads = Parameters::threads;
  static constexpr int warps = threads / 32;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    extern __shared__ double sums[];
    const int bins = parameters.bins;
    for (int slot = threadIdx.x; slot < warps * bins; slot += threads) sums[slot] = 0;
    __syncthreads();
    double* const own = sums + threadIdx.x / 32 * bins;
    const u32 lanes_before = (1U << threadIdx.x % 32) - 1;
    for_each_label<Label, Weight>(parameters, [&](int bin, Weight weight) {
      const u32 rivals = lanes_with(bin);
      for (int turn = bin >= 0 ? __popc(rivals & lanes_before) : -1; __any_sync(~0U, turn >= 0); --turn) {
        if (turn == 0) own[bin] += weight;
        __syncwarp();
      }
    });
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += threads) {
      double total = 0;
      for (int warp = 0; warp < warps; ++warp) total += sums[warp * bins + bin];
      *global_pointer<double>(parameters.totals + 8 * (i64{blockIdx.x} * bins + bin)) = total;
    }
  }
};

}  // namespace cutwater::kernels
