#pragma once

// An image's values at the points that an affine map gives, by a linear or a cubic spline, and a constant
// outside the image. A warp takes a small patch of results and not a piece of a row: whichever way the map
// turns it, its points then lie in few cache lines.

#include "routines/blocks.cuh"
#include "routines/borders.cuh"

namespace cutwater::kernels {

template <class T, int order>
struct Resample {
  using Parameters = ResampleParameters;
  static constexpr int threads = resample_threads;
  static constexpr int taps = order + 1;
  static constexpr int patch_width = 8;
  static constexpr int patches = resample_side / patch_width;
  static_assert(threads * patches == resample_side * resample_side);

  /// The coefficients around a coordinate along one axis.
  struct Taps {
    int places[taps];
    T weights[taps];

    CUTWATER_INLINE Taps(double coordinate, int length) {
      const int knot = __double2int_rd(coordinate);
      const auto after = static_cast<T>(coordinate - knot);
      const T before = 1 - after;
      if constexpr (order == 1) {
        places[0] = knot;
        places[1] = min(knot + 1, length - 1);
        weights[0] = before;
        weights[1] = after;
      } else {
        constexpr T sixth = T{1} / 6;
#pragma unroll
        for (int k = 0; k < taps; ++k) places[k] = within_edges(knot - 1 + k, length, Border::reflect);
        weights[0] = before * before * before * sixth;
        weights[1] = (after * after * (after - 2) * 3 + 4) * sixth;
        weights[2] = (before * before * (before - 2) * 3 + 4) * sixth;
        weights[3] = after * after * after * sixth;
      }
    }
  };

  static CUTWATER_INLINE T value_at(const Parameters& p, double row, double column) {
    const Taps down(row, p.source_shape[0]);
    const Taps across(column, p.source_shape[1]);
    T total = 0;
#pragma unroll
    for (int k = 0; k < taps * taps; ++k) {
      const u32 place = down.places[k / taps] * p.source_shape[1] + across.places[k % taps];
      total += element_at<const T>(p.source, place) * (down.weights[k / taps] * across.weights[k % taps]);
    }
    return total;
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    int across = blockIdx.x;
    const int row = divide(across, p.tiles_across) * resample_side + threadIdx.x / patch_width;
    const int first = across * resample_side + threadIdx.x % patch_width;
    if (row >= p.shape[0]) return;
    const double last_row = p.source_shape[0] - 1;
    const double last_column = p.source_shape[1] - 1;
    T values[patches];
#pragma unroll
    for (int k = 0; k < patches; ++k) {
      const double column = static_cast<double>(first) + k * patch_width;
      const double y = row * p.map[0][0] + column * p.map[0][1] + p.map[0][2];
      const double x = row * p.map[1][0] + column * p.map[1][1] + p.map[1][2];
      const bool is_inside = y >= 0 && y <= last_row && x >= 0 && x <= last_column;
      // Without a branch, the loads of all the patches are in flight together.
      const T value = value_at(p, is_inside ? y : 0, is_inside ? x : 0);
      values[k] = is_inside ? value : static_cast<T>(p.beyond);
    }
    const u64 target = p.results + (i64{row} * p.shape[1] + first) * sizeof(T);
#pragma unroll
    for (int k = 0; k < patches; ++k) {
      if (first + k * patch_width < p.shape[1]) element_at<T>(target, k * patch_width) = values[k];
    }
  }
};

}  // namespace cutwater::kernels
