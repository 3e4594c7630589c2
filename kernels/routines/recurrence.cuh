#pragma once

// A recursive filter in transposed direct form II, with one thread for each signal.

#include "complex.cuh"
#include "indexing.cuh"
#include "routines/recurrence.hpp"

namespace cutwater::kernels {

template <class T, int order>
struct Recurrence {
  using Parameters = RecurrenceParameters;
  static constexpr int threads = Parameters::threads;
  static constexpr int unroll = order <= 32 ? order + 1 : 1;  // Longer filters would not fit in registers.

  static CUTWATER_INLINE T at(u64 address, i64 offset) {
    return *global_pointer<const T>(address + offset * sizeof(T));
  }

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const i64 signal = i64{blockIdx.x} * threads + threadIdx.x;
    if (signal >= parameters.signals) return;
    const auto store = [&](i64 row, T value) {
      *global_pointer<T>(parameters.result + (row * parameters.signals + signal) * sizeof(T)) = value;
    };
    T forward[order + 1];
    T feedback[order + 1];
    T delays[order + 1] = {};
#pragma unroll unroll
    for (int k = 0; k <= order; ++k) {
      forward[k] = at(parameters.coefficients, k);
      feedback[k] = at(parameters.coefficients, order + 1 + k);
      if (k < order)
        delays[k] = at(parameters.delays, signal * parameters.delay_steps[0] + k * parameters.delay_steps[1]);
    }
    for (i64 i = 0; i < parameters.length; ++i) {
      const T x =
          at(parameters.samples, signal * parameters.sample_steps[0] + i * parameters.sample_steps[1]);
      const T y = op::add(delays[0], op::multiply(forward[0], x));
#pragma unroll unroll
      for (int k = 1; k <= order; ++k)
        delays[k - 1] =
            op::subtract(op::add(delays[k], op::multiply(forward[k], x)), op::multiply(feedback[k], y));
      store(i, y);
    }
#pragma unroll unroll
    for (int k = 0; k < order; ++k) store(parameters.length + k, delays[k]);
  }
};

}  // namespace cutwater::kernels
