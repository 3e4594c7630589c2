#include "array/operations/primitives/reductions.hpp"

#include <algorithm>
#include <cmath>

#include "array/operations/conversion.hpp"
#include "array/operations/parts.hpp"
#include "array/operations/reduced_axes.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/reducers.hpp"
#include "array/trace/builder.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::accumulator_for;
using detail::as_type;
using detail::inexact_type;
using detail::Nans;
using detail::Reducer;
using detail::Spread;

namespace {

/// An axis as short as this holds the coordinates of a point, as in the differences of all pairs of points.
/// Such an array is never stored if each coordinate is a value of its own.
constexpr std::int64_t most_coordinates = 4;

bool is_expanding(const Array& array) {
  const detail::Storage& storage = detail::ArrayInternals::storage(array);
  const std::lock_guard lock(storage.device().lock);
  return detail::is_pending(storage) && detail::version_of(storage)->expands();
}

/// An array, and the axes to reduce it over.
class Reduction {
 public:
  Reduction(std::string_view name, const Array& array, const Over& over)
      : name_(name), array_(array), axes_(name, array.shape(), over) {}

  std::int64_t count() const { return axes_.count; }

  /// `of_nothing` is the result over no elements; without one, that is an error.
  Array run(Reducer reducer, DType read_as, std::optional<Scalar> of_nothing = {}) const {
    detail::StreamState& stream = detail::stream_for(array_);
    const DType dtype = takes_position(reducer) ? DType::int64
                        : gives_size(reducer)   ? real_type(read_as)
                                                : read_as;
    if (axes_.count == 0 && !of_nothing) {
      throw ValueError(cat(name_, ": an array of shape ", array_.shape(),
                           " has no elements along the reduced axes, so there is no result."));
    }
    if (array_.size() == 0 || (axes_.count == 1 && takes_position(reducer))) {
      return full(axes_.result_shape, of_nothing.value_or(0), dtype, detail::Internals::handle(stream));
    }
    if (axes_.count == 1) {
      Array values = reshape(astype(array_, read_as), axes_.result_shape);
      if (!gives_size(reducer)) return values;
      // A lone value deviates by zero, or by NaN if it is not finite.
      return abs(reducer == Reducer::length ? values : values * 0);
    }
    if (has_short_axis() && is_expanding(array_)) {
      return axes_.count <= most_coordinates ? fold(reducer, read_as, dtype)
                                             : by_coordinate(reducer, read_as);
    }
    detail::NodeBuilder builder(stream, detail::NodeKind::reduce, dtype, array_.shape(),
                                checked_bytes(axes_.result_shape, dtype));
    builder.node().op = static_cast<std::uint8_t>(reducer);
    builder.node().detail = static_cast<std::int64_t>(axes_.reduced);
    builder.add(array_, read_as);
    return builder.finish(axes_.result_shape);
  }

 private:
  bool is_reduced(std::size_t axis) const { return (axes_.reduced >> axis & 1) != 0; }

  bool has_short_axis() const {
    const std::int64_t last = array_.shape().back();
    return axes_.count <= most_coordinates ||
           (!is_reduced(array_.ndim() - 1) && last > 1 && last <= most_coordinates);
  }

  /// An element-wise function of the slices, which fuses with whatever reads it.
  Array fold(Reducer reducer, DType read_as, DType dtype) const {
    Shape shape = array_.shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = is_reduced(axis) ? 1 : shape[axis];
    std::vector<Array> slices;
    for (std::int64_t number = 0; number < axes_.count; ++number) {
      std::int64_t offset = 0;
      std::int64_t rest = number;
      for (std::size_t axis = shape.size(); axis-- > 0;) {
        const std::int64_t length = array_.shape()[axis] / shape[axis];
        offset += std::exchange(rest, rest / length) % length * array_.strides()[axis];
      }
      slices.push_back(detail::ArrayInternals::view(array_, shape, array_.strides(), offset));
    }
    detail::NodeBuilder builder(detail::stream_for(array_), detail::NodeKind::fold, dtype, shape,
                                checked_bytes(shape, dtype));
    builder.node().op = static_cast<std::uint8_t>(reducer);
    builder.node().reserve_inputs(slices.size());
    for (const Array& slice : slices) builder.add(slice, read_as);
    return builder.finish(axes_.result_shape);
  }

  /// A reduction for each place on the last axis. They share a kernel, and what that axis does not change.
  Array by_coordinate(Reducer reducer, DType read_as) const {
    Axes reduced;
    for (std::size_t axis = 0; axis < array_.ndim(); ++axis) {
      if (is_reduced(axis)) reduced.push_back(static_cast<std::int64_t>(axis));
    }
    std::vector<Array> results;
    results.reserve(static_cast<std::size_t>(array_.shape().back()));
    for (std::int64_t place = 0; place < array_.shape().back(); ++place)
      results.push_back(Reduction(name_, detail::part_along(array_, array_.ndim() - 1, place, 1), {reduced})
                            .run(reducer, read_as));
    return reshape(concat(results, -1), axes_.result_shape);
  }

  std::string_view name_;
  const Array& array_;
  detail::ReducedAxes axes_;
};

Array total(std::string_view name, Reducer reducer, const Array& array, const Over& over,
            std::optional<DType> dtype) {
  const DType type = dtype.value_or(detail::total_type(array.dtype()));
  const Array source = dtype ? as_type(array, type) : array;
  const int of_nothing = reducer == Reducer::sum ? 0 : 1;
  if (reducer == Reducer::product && is_inexact(type)) reducer = Reducer::scaled_product;
  return as_type(Reduction(name, source, over).run(reducer, accumulator_for(type), of_nothing), type);
}

Array extreme(std::string_view name, Reducer reducer, const Array& array, const Over& over) {
  if (is_complex(array.dtype()))
    throw TypeError(cat(name, ": complex numbers have no order. Take abs, real or imag first."));
  const Array result = Reduction(name, array, over).run(reducer, accumulator_for(array.dtype()));
  return takes_position(reducer) ? result : as_type(result, array.dtype());
}

Reducer spread_reducer(Spread spread, bool of_sample, Nans nans) {
  constexpr Reducer reducers[2][2][2] = {
      {{Reducer::variance, Reducer::sample_variance}, {Reducer::deviation, Reducer::sample_deviation}},
      {{Reducer::nan_variance, Reducer::nan_sample_variance},
       {Reducer::nan_deviation, Reducer::nan_sample_deviation}}};
  return reducers[static_cast<int>(nans)][static_cast<int>(spread)][of_sample ? 1 : 0];
}

DType real_result(const Array& array) { return real_type(inexact_type(array.dtype())); }

}  // namespace

Array detail::length(const Array& array, const Over& over) {
  return Reduction("norm", array, over).run(Reducer::length, accumulator_for(inexact_type(array.dtype())), 0);
}

Array detail::mean_of(std::string_view name, const Array& array, const Over& over, Nans nans) {
  const DType dtype = array.dtype();
  const DType working = accumulator_for(inexact_type(dtype));
  const Reduction reduction(name, array, over);
  if (is_inexact(dtype) && (dtype != DType::float16 || nans == Nans::skipped))
    return reduction.run(nans == Nans::kept ? Reducer::mean : Reducer::nan_mean, working, NAN);
  // These totals cannot overflow. Narrow integers sum exactly, and much faster, as integers.
  const bool exact = !is_floating(dtype) && size_of(dtype) <= 2;
  return reduction.run(Reducer::sum, exact ? DType::int64 : working, 0) / reduction.count();
}

Array detail::spread_of(std::string_view name, const Array& array, const Over& over, Spread spread,
                        double correction, Nans nans) {
  const Reduction reduction(name, array, over);
  const bool of_sample = correction == 1 && reduction.count() > 1;
  Array result = reduction.run(spread_reducer(spread, of_sample, nans),
                               accumulator_for(inexact_type(array.dtype())), NAN);
  if (correction == 0 || of_sample) return result;
  if (nans == Nans::kept) {
    const auto count = static_cast<double>(reduction.count());
    const double factor = count / std::max(count - correction, 0.0);
    return result * (spread == Spread::variance ? factor : std::sqrt(factor));
  }
  const Array count = astype(sum(~isnan(array), over), result.dtype());
  const Array factor = where(count > correction, count / (count - correction), NAN);
  return result * (spread == Spread::variance ? factor : sqrt(factor));
}

Array sum(const Array& array, const Over& over, std::optional<DType> dtype) {
  return total("sum", Reducer::sum, array, over, dtype);
}

Array prod(const Array& array, const Over& over, std::optional<DType> dtype) {
  return total("prod", Reducer::product, array, over, dtype);
}

Array min(const Array& array, const Over& over) { return extreme("min", Reducer::min, array, over); }

Array max(const Array& array, const Over& over) { return extreme("max", Reducer::max, array, over); }

Array argmin(const Array& array, const Over& over) { return extreme("argmin", Reducer::argmin, array, over); }

Array argmax(const Array& array, const Over& over) { return extreme("argmax", Reducer::argmax, array, over); }

Array any(const Array& array, const Over& over) {
  return Reduction("any", array, over).run(Reducer::max, DType::bool_, false);
}

Array all(const Array& array, const Over& over) {
  return Reduction("all", array, over).run(Reducer::min, DType::bool_, true);
}

Array mean(const Array& array, const Over& over) {
  return as_type(detail::mean_of("mean", array, over, Nans::kept), inexact_type(array.dtype()));
}

Array var(const Array& array, const Over& over, double correction) {
  return as_type(detail::spread_of("var", array, over, Spread::variance, correction, Nans::kept),
                 real_result(array));
}

Array stddev(const Array& array, const Over& over, double correction) {
  return as_type(detail::spread_of("std", array, over, Spread::deviation, correction, Nans::kept),
                 real_result(array));
}

}  // namespace cutwater
