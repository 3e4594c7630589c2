#pragma once

#include "geometry.hpp"

namespace cutwater::kernels {

/// Steps count elements: from one signal to the next, and then along a signal.
struct RecurrenceParameters {
  static constexpr int threads = 64;

  u64 samples;
  i64 sample_steps[2];
  u64 delays;
  i64 delay_steps[2];
  u64 coefficients;  ///< The numerator's and then the denominator's, `order + 1` of each.
  u64 result;        ///< `length + order` rows, with a column for each signal.
  i64 signals;
  i64 length;
};

}  // namespace cutwater::kernels
