#include "cutwater/statistics.hpp"

#include <cmath>

#include "array/layout.hpp"
#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

Array with_nan_as(double value, const Array& array) {
  return is_inexact(array.dtype()) ? where(isnan(array), value, array) : array;
}

/// Totals of half types would overflow.
Array widened(const Array& array, DType dtype) { return astype(array, promote_types(dtype, DType::float32)); }

Array count_numbers(const Array& array, const Over& over) {
  return astype(sum(~isnan(array), over), real_type(array.dtype()));
}

Array mean_of_numbers(const Array& array, const Over& over) {
  return nansum(array, over) / count_numbers(array, over);
}

/// In at least float32.
Array variance_of_numbers(const Array& array, const Over& over, double correction) {
  const Array values = widened(array, array.dtype());
  const Array deviations = where(isnan(values), 0, values - mean_of_numbers(values, {over.axes, true}));
  const Array freedom = count_numbers(values, over) - correction;
  return where(freedom > 0, sum(square(abs(deviations)), over) / freedom, NAN);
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
  return astype(mean_of_numbers(widened(array, array.dtype()), over), array.dtype());
}

Array nanvar(const Array& array, const Over& over, double correction) {
  if (!is_inexact(array.dtype())) return var(array, over, correction);
  return astype(variance_of_numbers(array, over, correction), real_type(array.dtype()));
}

Array nanstd(const Array& array, const Over& over, double correction) {
  if (!is_inexact(array.dtype())) return stddev(array, over, correction);
  return astype(sqrt(variance_of_numbers(array, over, correction)), real_type(array.dtype()));
}

Array ptp(const Array& array, const Over& over) { return max(array, over) - min(array, over); }

Array average(const Array& array, const Array& weights, const Over& over) {
  const DType dtype = promote_types(detail::inexact_type(array.dtype()), weights.dtype());
  const Array shares = widened(placed_weights(array, weights, over), dtype);
  return astype(sum(array * shares, over) / sum(shares, over), dtype);
}

}  // namespace cutwater
