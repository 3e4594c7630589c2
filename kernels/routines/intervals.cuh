#pragma once

// Histograms and interpolation, which both find the interval between rising points that each number lies in.

#include "routines/elements.cuh"
#include "routines/intervals.hpp"

namespace cutwater::kernels {

/// Points are most often evenly spaced, so a search first tries the interval that this would give.
template <class T>
struct Intervals {
  const T* points;
  int count;
  T first;
  T last;
  T density;

  CUTWATER_INLINE Intervals(const T* points, int point_count)
      : points(points),
        count(point_count - 1),
        first(points[0]),
        last(points[count]),
        density(count / (last - first)) {}

  /// The last interval that starts at or before `x`, which is from `first` to `last`. There is at least one.
  CUTWATER_INLINE int of(T x) const {
    const T even = (x - first) * density;
    int low = min(is_same<T, float> ? __float2uint_rz(even) : __double2uint_rz(even), count - 1U);
    const T start = points[low];
    const T end = points[low + 1];
    if (start <= x && x < end) return low;
    int high = start <= x ? count : low;
    low = start <= x ? low : 0;
#pragma unroll 1
    while (high - low > 1) {
      const int middle = low + (high - low) / 2;
      (points[middle] <= x ? low : high) = middle;
    }
    return low;
  }
};

/// Adds to an int64 for each interval. Numbers are compared as `T`.
template <class Source, class T>
struct CountInIntervals {
  using Parameters = IntervalParameters;
  static constexpr int threads = interval_threads;
  static constexpr int size = sizeof(Source);

  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ double table[];
    T* const points = reinterpret_cast<T*>(table);
    u32* const counts = reinterpret_cast<u32*>(points + p.point_count);
    for (int i = threadIdx.x; i < p.point_count; i += threads) {
      points[i] = element_at<const T>(p.points, i);
      counts[i] = 0;
    }
    __syncthreads();
    const Intervals<T> intervals(points, p.point_count);
    const i64 start = blockIdx.x * p.per_block;
    visit_elements<size, threads>(p.source + start * size, min(p.per_block, p.count - start), [&](auto bits) {
      const T x = cast<T>(from_bits<Source>(bits));
      if (x >= intervals.first && x <= intervals.last) atomicAdd(&counts[intervals.of(x)], 1);
    });
    __syncthreads();
    for (int i = threadIdx.x; i < intervals.count; i += threads) {
      if (counts[i] != 0) atomicAdd(&element_at<u64>(p.results, i), u64{counts[i]});
    }
  }
};

/// In float64, with NumPy's rules. If `staged`, the points, heights and slopes are kept in shared memory.
template <class Source, bool staged>
struct Interpolate {
  using Parameters = IntervalParameters;
  static constexpr int threads = interval_threads;
  static constexpr int items = 8;

  const Parameters& p;
  Intervals<double> intervals;
  const double* heights;
  const double* slopes;

  static CUTWATER_INLINE double slope_at(const double* points, const double* heights, int i) {
    return (heights[i + 1] - heights[i]) / (points[i + 1] - points[i]);
  }

  CUTWATER_INLINE double height_at(double x) const {
    if (!(x >= intervals.first && x < intervals.last)) {
      if (x < intervals.first) return element_at<const double>(p.beyond[0], 0);
      if (x > intervals.last) return element_at<const double>(p.beyond[1], 0);
      return isnan(x) && intervals.count != 0 ? x : heights[intervals.count];
    }
    const double* const points = intervals.points;
    const int i = intervals.of(x);
    const double slope = staged ? slopes[i] : slope_at(points, heights, i);
    const double height = x == points[i] ? heights[i] : slope * (x - points[i]) + heights[i];
    if (!isnan(height) || x == points[i]) return height;
    // An infinite height or point spoils the line from one end, and perhaps not from the other.
    const double from_the_end = slope * (x - points[i + 1]) + heights[i + 1];
    return isnan(from_the_end) && heights[i] == heights[i + 1] ? heights[i] : from_the_end;
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ double table[];
    const double* points = global_pointer<const double>(p.points);
    const double* heights = global_pointer<const double>(p.heights);
    if constexpr (staged) {
      for (int i = threadIdx.x; i < p.point_count; i += threads) {
        table[i] = points[i];
        table[p.point_count + i] = heights[i];
        if (i + 1 < p.point_count) table[2 * p.point_count + i] = slope_at(points, heights, i);
      }
      __syncthreads();
      points = table;
      heights = table + p.point_count;
    }
    const Interpolate line{p, {points, p.point_count}, heights, heights + p.point_count};
    const i64 start = blockIdx.x * p.per_block;
    const int count = min(p.per_block, p.count - start);
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += threads * items) {
      const u64 source = p.source + (start + first) * sizeof(Source);
      const u64 target = p.results + (start + first) * sizeof(double);
      Source numbers[items] = {};
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (first + k * threads < count) numbers[k] = element_at<const Source>(source, k * threads);
      }
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (first + k * threads < count)
          element_at<double>(target, k * threads) = line.height_at(cast<double>(numbers[k]));
      }
    }
  }
};

}  // namespace cutwater::kernels
