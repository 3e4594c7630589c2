#pragma once

// A matrix in compressed rows, times a dense one. Neighbouring lanes take turns along a row, so that they
// read neighbouring values, and then add up their shares in a fixed order.

#include "complex.cuh"
#include "indexing.cuh"
#include "routines/sparse.hpp"

namespace cutwater::kernels {

template <class T>
CUTWATER_INLINE T from_other_lane(T value, int distance) {
  if constexpr (is_complex<T>) {
    return {from_other_lane(value.real, distance), from_other_lane(value.imag, distance)};
  } else {
    return __shfl_xor_sync(~0U, value, distance);
  }
}

/// A start or a column that is out of range selects nothing.
template <class T, class Index>
struct SparseProduct {
  using Parameters = SparseProductParameters;
  static constexpr int threads = Parameters::threads;

  template <class Element>
  static CUTWATER_INLINE Element at(u64 address, i64 offset) {
    return *global_pointer<const Element>(address + offset * sizeof(Element));
  }

  static CUTWATER_INLINE T share_of(const Parameters& parameters, i64 row, i64 across, int lane) {
    const i64 start = max(i64{at<Index>(parameters.starts, row)}, i64{0});
    const i64 end = min(i64{at<Index>(parameters.starts, row + 1)}, parameters.stored);
    T total{};
#pragma unroll 2
    for (i64 k = start + lane; k < end; k += parameters.lanes) {
      const i64 column = at<Index>(parameters.columns, k * parameters.column_step);
      const T value = at<T>(parameters.values, k * parameters.value_step);
      if (static_cast<u64>(column) >= static_cast<u64>(parameters.dense_rows)) continue;
      const T factor =
          at<T>(parameters.dense, column * parameters.dense_steps[0] + across * parameters.dense_steps[1]);
      total = op::add(total, op::multiply(value, factor));
    }
    return total;
  }

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const i64 element = (i64{blockIdx.x} * threads + threadIdx.x) >> (__ffs(parameters.lanes) - 1);
    const int lane = threadIdx.x & (parameters.lanes - 1);
    const i64 row = parameters.width == 1 ? element : element / parameters.width;
    const bool exists = row < parameters.rows;
    T total = exists ? share_of(parameters, row, element - row * parameters.width, lane) : T{};
    for (int distance = parameters.lanes / 2; distance != 0; distance /= 2)
      total = op::add(total, from_other_lane(total, distance));
    if (exists && lane == 0) *global_pointer<T>(parameters.result + element * sizeof(T)) = total;
  }
};

}  // namespace cutwater::kernels
