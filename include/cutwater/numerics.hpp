#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// NumPy's element-wise functions that are expressions of the standard's. They fuse as those do.

namespace cutwater {

struct Tolerance {
  double relative = 1e-5;
  double absolute = 1e-8;
  bool equal_nan = false;
};

/// Whether `|a - b| <= absolute + relative * |b|`. An infinity is close only to itself.
Array isclose(const Array& a, const Array& b, const Tolerance& tolerance = {});

/// Waits, and says whether all elements are close.
bool allclose(const Array& a, const Array& b, const Tolerance& tolerance = {});

/// Waits, and says whether the shapes and all elements are equal.
bool array_equal(const Array& a, const Array& b, bool equal_nan = false);

/// Rounds to a multiple of ten to the power of `-decimals`, and halves to the even one.
Array round(const Array& array, std::int64_t decimals);

/// What stands in for values that are not finite. For an infinity, it is by default the type's extreme.
struct Substitutes {
  double nan = 0;
  std::optional<double> positive_infinity;
  std::optional<double> negative_infinity;
};

/// A copy with substitutes for the values, or the parts of complex ones, that are not finite.
Array nan_to_num(const Array& array, const Substitutes& substitutes = {});

/// Each number's angle from the positive real axis, in radians from -pi to pi.
Array angle(const Array& array);

Array deg2rad(const Array& array);
Array rad2deg(const Array& array);

}  // namespace cutwater
