#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/numbers/rounding.hpp"

namespace cutwater::detail {

/// A `sample_` spread divides by one less than the count. A `nan_` reducer leaves NaN out.
enum class Reducer : std::uint8_t {
  sum,
  product,
  min,
  max,
  argmin,
  argmax,
  scaled_product,
  mean,
  nan_mean,
  exponential_sum,  ///< Of `exp(x - max(x))`. Only the scheduler makes it.
  length,
  variance,
  sample_variance,
  deviation,
  sample_deviation,
  nan_variance,
  nan_sample_variance,
  nan_deviation,
  nan_sample_deviation,
};

constexpr bool takes_position(Reducer reducer) {
  return reducer == Reducer::argmin || reducer == Reducer::argmax;
}

/// Whether the result is a length or a spread, which is real for complex inputs too.
constexpr bool gives_size(Reducer reducer) { return reducer >= Reducer::length; }

/// A reducer's type in kernels/reducers.cuh or scaled_reducers.cuh is `name<T arguments>`.
struct ReducerInfo {
  std::string_view function;  ///< As users know it.
  std::string_view name;
  std::string_view arguments;
  int state_values;  ///< How many of its input's type a state has room for.
  bool has_integer;  ///< A state also holds one of up to 8 bytes.

  /// At least the bytes of a state, for inputs of `size` bytes.
  constexpr std::int64_t state_bytes(std::int64_t size) const {
    const std::int64_t alignment = std::max<std::int64_t>(size, has_integer ? 8 : 4);
    return round_up(state_values * size + (has_integer ? 8 : 0), alignment);
  }
};

constexpr ReducerInfo info_of(Reducer reducer) {
  constexpr ReducerInfo all[] = {{"sum", "Sum", "", 1, false},
                                 {"prod", "Product", "", 1, false},
                                 {"min", "Extreme", ", false", 1, false},
                                 {"max", "Extreme", ", true", 1, false},
                                 {"argmin", "ExtremePosition", ", Index, false", 1, true},
                                 {"argmax", "ExtremePosition", ", Index, true", 1, true},
                                 {"prod", "ScaledProduct", "", 1, true},
                                 {"mean", "Mean", ", Index", 2, true},
                                 {"nanmean", "NanMean", ", Index", 2, true},
                                 {"sum of exp", "ExponentialSum", "", 2, false},
                                 {"norm", "Length", "", 2, false},
                                 {"var", "Spread", ", 0, false", 4, false},
                                 {"var", "Spread", ", 1, false", 4, false},
                                 {"std", "Spread", ", 0, true", 4, false},
                                 {"std", "Spread", ", 1, true", 4, false},
                                 {"nanvar", "NanSpread", ", 0, false", 4, false},
                                 {"nanvar", "NanSpread", ", 1, false", 4, false},
                                 {"nanstd", "NanSpread", ", 0, true", 4, false},
                                 {"nanstd", "NanSpread", ", 1, true", 4, false}};
  return all[static_cast<int>(reducer)];
}

}  // namespace cutwater::detail
