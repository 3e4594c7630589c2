#include "cutwater/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "array/layout.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/primitives/reductions.hpp"
#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::as_type;
using detail::Nans;
using detail::Spread;

namespace {

Array with_nan_as(double value, const Array& array) {
  return is_inexact(array.dtype()) ? where(isnan(array), value, array) : array;
}

Array extreme_number(Array (*extreme)(const Array&, const Over&), double loser, const Array& array,
                     const Over& over) {
  const Array result = extreme(with_nan_as(loser, array), over);
  return is_inexact(array.dtype()) ? where(all(isnan(array), over), NAN, result) : result;
}

/// The weights with the array's rank.
Array placed_weights(const Array& array, const Array& weights, const Over& over) {
  if (weights.shape() == array.shape()) return weights;
  const Axes axes = over.axes.value_or(Axes{});
  Shape lengths;
  for (const std::int64_t axis : axes)
    lengths.push_back(array.shape()[detail::checked_axis("average", axis, array.ndim())]);
  if (!over.axes || weights.shape() != lengths) {
    throw ValueError(cat("average: weights of shape ", weights.shape(), " do not suit the shape ",
                         array.shape(), ". Give them its shape, or name the axes that they run along."));
  }
  detail::axis_set("average", axes, array.ndim());
  Axes last_axes;
  for (auto left = static_cast<std::int64_t>(axes.size()); left != 0; --left) last_axes.push_back(-left);
  return moveaxis(at_least(weights, array.ndim()), last_axes, axes);
}

/// The weights over a power of two, which leaves the sum of their sizes between an eighth and one. No sum of
/// their products with finite numbers then overflows.
Array as_shares(const Array& weights, const Over& over) {
  const Array typical = mean(abs(weights), {over.axes, true});
  const std::int64_t count = weights.size() / std::max<std::int64_t>(typical.size(), 1);
  const int halvings = 1 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)));
  const Array unit = pow(2.0, clip(floor(log2(typical)), -1022, 1023));
  return weights / unit * std::ldexp(1.0, -halvings);
}

}  // namespace

Array nansum(const Array& array, const Over& over, std::optional<DType> dtype) {
  return sum(with_nan_as(0, array), over, dtype);
}

Array nanprod(const Array& array, const Over& over, std::optional<DType> dtype) {
  return prod(with_nan_as(1, array), over, dtype);
}

Array nanmin(const Array& array, const Over& over) { return extreme_number(min, INFINITY, array, over); }

Array nanmax(const Array& array, const Over& over) { return extreme_number(max, -INFINITY, array, over); }

Array nanmean(const Array& array, const Over& over) {
  if (!is_inexact(array.dtype())) return mean(array, over);
  return as_type(detail::mean_of("nanmean", array, over, Nans::skipped), array.dtype());
}

Array nanvar(const Array& array, const Over& over, double correction) {
  if (!is_inexact(array.dtype())) return var(array, over, correction);
  return as_type(detail::spread_of("nanvar", array, over, Spread::variance, correction, Nans::skipped),
                 real_type(array.dtype()));
}

Array nanstd(const Array& array, const Over& over, double correction) {
  if (!is_inexact(array.dtype())) return stddev(array, over, correction);
  return as_type(detail::spread_of("nanstd", array, over, Spread::deviation, correction, Nans::skipped),
                 real_type(array.dtype()));
}

Array ptp(const Array& array, const Over& over) { return max(array, over) - min(array, over); }

Array average(const Array& array, const Array& weights, const Over& over) {
  const DType dtype = promote_types(detail::inexact_type(array.dtype()), weights.dtype());
  // Products of narrower types, and of integers, are far inside a double's range.
  const auto is_wide = [](const Array& operand) { return real_type(operand.dtype()) == DType::float64; };
  Array shares = as_type(placed_weights(array, weights, over), promote_types(dtype, DType::float64));
  if (is_wide(array) || is_wide(weights)) shares = as_shares(shares, over);
  return astype(sum(array * shares, over) / sum(shares, over), dtype);
}

}  // namespace cutwater
