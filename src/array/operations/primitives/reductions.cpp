#include "cutwater/reductions.hpp"

#include <algorithm>

#include "array/operations/conversion.hpp"
#include "array/operations/reduced_axes.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/program.hpp"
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
using detail::Reducer;

namespace {

/// An array, and the axes to reduce it over.
class Reduction {
 public:
  Reduction(std::string_view name, const Array& array, const Over& over)
      : name_(name), array_(array), axes_(name, array.shape(), over) {}

  std::int64_t count() const { return axes_.count; }

  /// `of_nothing` is the result over no elements; without one, that is an error.
  Array run(Reducer reducer, DType read_as, std::optional<Scalar> of_nothing = {}) const {
    detail::StreamState& stream = detail::stream_for(array_);
    const DType dtype = takes_position(reducer) ? DType::int64 : read_as;
    if (axes_.count == 0 && !of_nothing) {
      throw ValueError(cat(name_, ": an array of shape ", array_.shape(),
                           " has no elements along the reduced axes, so there is no result."));
    }
    if (array_.size() == 0 || (axes_.count == 1 && takes_position(reducer))) {
      return full(axes_.result_shape, of_nothing.value_or(0), dtype, detail::Internals::handle(stream));
    }
    if (axes_.count == 1) {
      const Array values = reshape(astype(array_, dtype), axes_.result_shape);
      // A lone value deviates by zero, or by NaN if it is not finite.
      return reducer == Reducer::deviations ? square(values * 0) : values;
    }
    detail::NodeBuilder builder(stream, detail::NodeKind::reduce, dtype, array_.shape(),
                                checked_bytes(axes_.result_shape, dtype));
    builder.node().op = static_cast<std::uint8_t>(reducer);
    builder.node().detail = static_cast<std::int64_t>(axes_.reduced);
    builder.add(array_, read_as);
    return builder.finish(axes_.result_shape);
  }

 private:
  std::string_view name_;
  const Array& array_;
  detail::ReducedAxes axes_;
};

Array total(std::string_view name, Reducer reducer, const Array& array, const Over& over,
            std::optional<DType> dtype) {
  const DType type = dtype.value_or(detail::total_type(array.dtype()));
  const Array source = dtype ? as_type(array, type) : array;
  return as_type(
      Reduction(name, source, over).run(reducer, accumulator_for(type), reducer == Reducer::sum ? 0 : 1),
      type);
}

Array extreme(std::string_view name, Reducer reducer, const Array& array, const Over& over) {
  if (is_complex(array.dtype()))
    throw TypeError(cat(name, ": complex numbers have no order. Take abs, real or imag first."));
  const Array result = Reduction(name, array, over).run(reducer, accumulator_for(array.dtype()));
  return takes_position(reducer) ? result : as_type(result, array.dtype());
}

/// In the accumulator's type.
Array variance(std::string_view name, const Array& array, const Over& over, double correction) {
  if (is_complex(array.dtype()))
    return variance(name, real(array), over, correction) + variance(name, imag(array), over, correction);
  const Reduction reduction(name, array, over);
  const Array squares = reduction.run(Reducer::deviations, accumulator_for(inexact_type(array.dtype())), 0);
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
  const DType dtype = inexact_type(array.dtype());
  const Reduction reduction("mean", array, over);
  // Narrow integers sum exactly, and much faster, as integers.
  const bool exact = !is_floating(array.dtype()) && size_of(array.dtype()) <= 2;
  return as_type(
      reduction.run(Reducer::sum, exact ? DType::int64 : accumulator_for(dtype), 0) / reduction.count(),
      dtype);
}

Array var(const Array& array, const Over& over, double correction) {
  return as_type(variance("var", array, over, correction), real_type(inexact_type(array.dtype())));
}

Array stddev(const Array& array, const Over& over, double correction) {
  return as_type(sqrt(variance("std", array, over, correction)), real_type(inexact_type(array.dtype())));
}

}  // namespace cutwater
