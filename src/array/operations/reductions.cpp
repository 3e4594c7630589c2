#include "cutwater/reductions.hpp"

#include <algorithm>

#include "array/graph/builder.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/program.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::accumulator_for;
using detail::Reducer;

namespace {

Array converted(const Array& array, DType dtype) {
  return array.dtype() == dtype ? array : astype(array, dtype);
}

DType average_type(DType dtype) { return is_inexact(dtype) ? dtype : DType::float64; }

/// An array, and the axes to reduce it over.
class Reduction {
 public:
  Reduction(std::string_view name, const Array& array, const Over& over) : name_(name), array_(array) {
    const std::uint64_t reduced = detail::axis_set(name, over.axes, array.ndim());
    for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
      const auto number = static_cast<std::int64_t>(axis);
      if ((reduced >> axis & 1) == 0) {
        order_.insert(order_.begin() + kept_rank_++, number);
        result_shape_.push_back(array.shape()[axis]);
      } else {
        order_.push_back(number);
        count_ *= array.shape()[axis];
        if (over.keepdims) result_shape_.push_back(1);
      }
    }
  }

  std::int64_t count() const { return count_; }

  /// `of_nothing` is the result over no elements; without one, that is an error.
  Array run(Reducer reducer, DType read_as, std::optional<Scalar> of_nothing = {}) const {
    detail::StreamState& stream = detail::stream_for(array_);
    const DType dtype = takes_position(reducer) ? DType::int64 : read_as;
    if (count_ == 0 && !of_nothing) {
      throw ValueError(cat(name_, ": an array of shape ", array_.shape(),
                           " has no elements along the reduced axes, so there is no result."));
    }
    if (array_.size() == 0 || (count_ == 1 && takes_position(reducer))) {
      return full(result_shape_, of_nothing.value_or(0), dtype, detail::Internals::handle(stream));
    }
    if (count_ == 1) {
      const Array values = reshape(astype(array_, dtype), result_shape_);
      return reducer == Reducer::deviations ? square(values * 0)
                                            : values;  // NaN where a value is not finite.
    }
    const Array source = permute_dims(array_, order_);
    detail::NodeBuilder builder(stream, detail::Node::Kind::reduce, dtype, source.shape(),
                                checked_bytes(result_shape_, dtype));
    builder.node().op = static_cast<std::uint8_t>(reducer);
    builder.node().axis = kept_rank_;
    builder.add(source, read_as);
    return builder.finish(result_shape_);
  }

 private:
  std::string_view name_;
  const Array& array_;
  Axes order_;  // The kept axes, then the reduced.
  std::uint8_t kept_rank_ = 0;
  std::int64_t count_ = 1;
  Shape result_shape_;
};

Array total(std::string_view name, Reducer reducer, const Array& array, const Over& over,
            std::optional<DType> dtype) {
  const DType type = dtype.value_or(detail::total_type(array.dtype()));
  const Array source = dtype ? converted(array, type) : array;
  return converted(
      Reduction(name, source, over).run(reducer, accumulator_for(type), reducer == Reducer::sum ? 0 : 1),
      type);
}

Array extreme(std::string_view name, Reducer reducer, const Array& array, const Over& over) {
  if (is_complex(array.dtype()))
    throw TypeError(cat(name, ": complex numbers have no order. Take abs, real or imag first."));
  const Array result = Reduction(name, array, over).run(reducer, accumulator_for(array.dtype()));
  return takes_position(reducer) ? result : converted(result, array.dtype());
}

/// In the accumulator's type.
Array variance(std::string_view name, const Array& array, const Over& over, double correction) {
  if (is_complex(array.dtype()))
    return variance(name, real(array), over, correction) + variance(name, imag(array), over, correction);
  const Reduction reduction(name, array, over);
  const Array squares = reduction.run(Reducer::deviations, accumulator_for(average_type(array.dtype())), 0);
  return squares / std::max(static_cast<double>(reduction.count()) - correction, 0.0);
}

}  // namespace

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
  const DType dtype = average_type(array.dtype());
  const Reduction reduction("mean", array, over);
  // Narrow integers sum exactly, and much faster, as integers.
  const bool exact = !is_floating(array.dtype()) && size_of(array.dtype()) <= 2;
  return converted(
      reduction.run(Reducer::sum, exact ? DType::int64 : accumulator_for(dtype), 0) / reduction.count(),
      dtype);
}

Array var(const Array& array, const Over& over, double correction) {
  return converted(variance("var", array, over, correction), real_type(average_type(array.dtype())));
}

Array stddev(const Array& array, const Over& over, double correction) {
  return converted(sqrt(variance("std", array, over, correction)), real_type(average_type(array.dtype())));
}

}  // namespace cutwater
