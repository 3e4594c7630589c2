#pragma once

// What a filter computes from a patch of elements in registers. A thread's patch holds the windows of several
// results, which overlap, so the compiler shares the work that they have in common.
//
// Sums in float64 take SciPy's steps in SciPy's order, since results that are then cut to integers would show
// a last bit. Those in float32 cannot have its bits anyway, and use fused multiply-adds.

#include "indexing.cuh"
#include "operations.cuh"
#include "routines/stencil.hpp"

namespace cutwater::kernels {

CUTWATER_INLINE float add_product(float total, float a, float b) { return ::fmaf(a, b, total); }
CUTWATER_INLINE double add_product(double total, double a, double b) { return total + a * b; }

/// The greater or the lesser, or NaN if either is.
template <bool greater, class T>
CUTWATER_INLINE T extreme_of(T a, T b) {
#if __CUDA_ARCH__ >= 800
  if constexpr (is_same<T, float>) {
    if constexpr (greater) asm("max.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    if constexpr (!greater) asm("min.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
  }
#endif
  return greater ? op::maximum(a, b) : op::minimum(a, b);
}

/// Sorts `count` values that lie `step` apart. The compiler drops the steps that lead to no result.
template <int count, int step, class T>
CUTWATER_INLINE void sort_registers(T* values) {
#pragma unroll
  for (int round = 0; round < count; ++round) {
#pragma unroll
    for (int k = round % 2; k + 1 < count; k += 2) {
      const T low = values[k * step];
      const T high = values[(k + 1) * step];
      values[k * step] = extreme_of<false>(low, high);
      values[(k + 1) * step] = extreme_of<true>(low, high);
    }
  }
}

/// A window of `height_` rows and `width_` columns, which starts `left_` columns before its result.
template <Method method_, int height_ = 1, int width_ = 1, int left_ = 0, int rank = 0>
struct Filter {
  static constexpr Method method = method_;
  static constexpr int height = height_;
  static constexpr int width = width_;
  static constexpr int left = left_;
  static constexpr int taps = height * width;

  // Once its columns and then its rows are sorted, a window rises both ways. So the place of an element
  // may rule it out, by the number of those that must lie on one side of it.
  static constexpr bool is_too_low(int k) { return (height - k / width) * (width - k % width) > taps - rank; }
  static constexpr bool is_too_high(int k) { return (k / width + 1) * (k % width + 1) > rank + 1; }

  static constexpr int count_before(int end, bool candidates) {
    int count = 0;
    for (int k = 0; k < end; ++k) count += candidates ? !is_too_low(k) && !is_too_high(k) : is_too_low(k);
    return count;
  }

  template <class T>
  static CUTWATER_INLINE T ranked(T (&window)[taps]) {
#pragma unroll
    for (int column = 0; column < width; ++column) sort_registers<height, width>(window + column);
#pragma unroll
    for (int row = 0; row < height; ++row) sort_registers<width, 1>(window + row * width);
    constexpr int count = count_before(taps, true);
    T candidates[count];
    for_each<0, taps>([&](auto number) {
      constexpr int k = decltype(number)::value;
      constexpr int place = count_before(k, true);
      if constexpr (!is_too_low(k) && !is_too_high(k)) candidates[place] = window[k];
    });
    sort_registers<count, 1>(candidates);
    constexpr int place = rank - count_before(taps, false);
    return candidates[place];
  }

  template <class T>
  static CUTWATER_INLINE T of_window(T (&window)[taps], const T* weights) {
    if constexpr (method == Method::rank && rank != 0 && rank != taps - 1) {
      return ranked(window);
    } else if constexpr (method == Method::rank || (method == Method::mean && taps % 2 == 0)) {
      T total = window[0];
#pragma unroll
      for (int k = 1; k < taps; ++k)
        total = method == Method::mean ? total + window[k] : extreme_of<rank != 0>(total, window[k]);
      return method == Method::mean ? total / taps : total;
    } else {
      T total = method == Method::mean ? window[taps / 2] : window[taps / 2] * weights[taps / 2];
#pragma unroll
      for (int k = 0; k < taps / 2; ++k) {
        const T mirrored = window[taps - 1 - k];
        const T both = method == Method::odd_sum ? window[k] - mirrored : window[k] + mirrored;
        total = method == Method::mean ? total + both : add_product(total, both, weights[k]);
      }
      return method == Method::mean ? total / taps : total;
    }
  }

  /// `load(row, elements)` gives a row of the patch, in which the first window starts at `lead`.
  template <int lead, int length, class T, int rows, int lanes, class Load>
  static CUTWATER_INLINE void apply(const Load& load, const T* weights, T (&results)[rows][lanes]) {
    T patch[rows + height - 1][length];
#pragma unroll
    for (int row = 0; row < rows + height - 1; ++row) {
      load(row, patch[row]);
      if constexpr (method == Method::sum || method == Method::sparse_sum) {
        // Adding a row to all its results at once frees its registers.
#pragma unroll
        for (int k = 0; k < rows * width; ++k) {
          const int down = row - k / width;
          if (down < 0 || down >= height) continue;
          const T weight = weights[down * width + k % width];
#pragma unroll
          for (int lane = 0; lane < lanes; ++lane) {
            T& total = results[k / width][lane];
            if (method == Method::sum || weight != 0)
              total = add_product(total, patch[row][lead + lane + k % width], weight);
          }
        }
      } else if (row >= height - 1) {
        const int first = row - (height - 1);
#pragma unroll
        for (int lane = 0; lane < lanes; ++lane) {
          T window[taps];
#pragma unroll
          for (int k = 0; k < taps; ++k) window[k] = patch[first + k / width][lead + lane + k % width];
          results[first][lane] = of_window(window, weights);
        }
      }
    }
  }
};

}  // namespace cutwater::kernels
