#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cutwater/array.hpp"

// Kernels for images of float32 or float64. Each gives a deferred result, or nothing where it has no kernel
// for the sizes or the type. The caller then composes the result of other operations.

namespace cutwater::detail {

struct PlaneFilter {
  std::string method;  ///< The name of a `kernels::Method`.
  std::array<int, 2> shape{1, 1};
  std::array<int, 2> before{};  ///< How far the window starts above its result, and to the left of it.
  std::vector<double> weights;  ///< Row-major, for the sums.
  int rank = 0;
  std::string border;  ///< The name of a `kernels::Border`.
};

/// Applies the filters in turn over the last two of three axes. `beyond` is the value of a constant border.
std::optional<Array> filter_planes(const Array& image, std::span<const PlaneFilter> filters, double beyond);

/// At each row `i` and column `j` of the result, the value of a matrix of spline coefficients, of order 1 or
/// 3, at `map` times (i, j, 1). Outside the matrix that is `beyond`.
std::optional<Array> resample(const Array& image, const std::array<std::array<double, 3>, 2>& map,
                              const Shape& shape, int order, double beyond);

}  // namespace cutwater::detail
