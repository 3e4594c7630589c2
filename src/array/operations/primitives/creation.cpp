#include "cutwater/creation.hpp"

#include <algorithm>
#include <cmath>

#include "array/operations/type_rules.hpp"
#include "array/trace/builder.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

using detail::exact_integer;

namespace {

/// A power of two that keeps the distance between two numbers finite, and a small share of it normal.
double safe_scale(double start, double stop) {
  const double size = std::max(std::abs(start), std::abs(stop));
  return size > 0x1p1022 && std::isinf(stop - start) ? 0.5 : size != 0 && size < 0x1p-900 ? 0x1p200 : 1;
}

/// `start` plus `index` times `step`, where those two are multiplied by `scale`.
Array progression(const Array& index, double start, double step, double scale) {
  const Array values = index * step + start;
  return scale == 1 ? values : values * (1 / scale);
}

/// `start` plus `index` times one of `steps` steps towards `stop`.
Array interpolated(const Array& index, double start, double stop, std::int64_t steps) {
  const double scale = safe_scale(start, stop);
  const double step = steps > 0 ? (stop * scale - start * scale) / static_cast<double>(steps) : 0.0;
  return progression(index, start * scale, step, scale);
}

/// Arithmetic wraps, so the low 64 bits serve for uint64 too.
Array whole_progression(const Array& index, __int128_t start, __int128_t step) {
  return index * static_cast<std::int64_t>(step) + static_cast<std::int64_t>(start);
}

/// The floors of `interpolated`, exactly. The square of `steps` must fit.
Array interpolated_integers(const Array& index, __int128_t start, __int128_t stop, std::int64_t steps) {
  const auto rest = static_cast<std::int64_t>((stop - start) % steps);
  return whole_progression(index, start, (stop - start) / steps) + floor_divide(index * rest, steps);
}

bool is_whole(const Scalar& number) { return !is_inexact(number.held_as()); }

/// How many steps start short of `stop`. It may be NaN, or too many.
double count_steps(const Scalar& start, const Scalar& stop, const Scalar& step) {
  if (step.to_double() == 0) return NAN;
  if (is_whole(start) && is_whole(stop) && is_whole(step)) {
    const __int128_t by = exact_integer(step);
    const __int128_t rounded_up = (exact_integer(stop) - exact_integer(start) + by - (by > 0 ? 1 : -1)) / by;
    return static_cast<double>(rounded_up);
  }
  const double scale = safe_scale(start.to_double(), stop.to_double());
  const double distance = is_whole(start) && is_whole(stop)
                              ? static_cast<double>(exact_integer(stop) - exact_integer(start))
                              : stop.to_double() * scale - start.to_double() * scale;
  const double steps = distance / (step.to_double() * scale);
  // A first step that goes far beyond the end still starts short of it.
  return steps == 0 && distance != 0 && !std::signbit(steps) ? 1 : std::ceil(steps);
}

/// As in NumPy, the first two elements are truncated, and the rest keep their spacing.
Array integer_range(const Array& index, const Scalar& start, const Scalar& step, DType dtype) {
  if (index.size() == 0) return astype(index, dtype);
  const __int128_t first = exact_integer(start.typed(dtype));
  const double by = step.to_double();
  __int128_t spacing = 0;
  if (index.size() > 1 && is_whole(start) && std::trunc(by) == by) {
    spacing = is_whole(step) ? exact_integer(step) : static_cast<__int128_t>(by);
  } else if (index.size() > 1) {
    spacing = exact_integer(Scalar(start.to_double() + by).typed(dtype)) - first;
    // Truncating on both sides of zero can swallow a whole step.
    if (spacing == 0) spacing = static_cast<__int128_t>(by);
  }
  return astype(whole_progression(index, first, spacing), dtype);
}

}  // namespace

Array empty(const Shape& shape, DType dtype, const Stream& stream) {
  return allocate_array(detail::Internals::state(stream), dtype, shape);
}

Array asarray(std::span<const std::byte> data, DType dtype, const Shape& shape, const Stream& stream) {
  const std::size_t bytes = checked_bytes(shape, dtype);
  if (data.size() != bytes) {
    throw ValueError(cat("asarray: ", dtype, " of shape ", shape, " takes ", bytes,
                         " bytes, but the data has ", data.size(), '.'));
  }
  Array array = empty(shape, dtype, stream);
  array.memory().copy_from(data, stream);
  return array;
}

Array full(const Shape& shape, Scalar value, std::optional<DType> dtype, const Stream& stream) {
  const StreamScope scope(stream);
  Array array = empty(shape, dtype.value_or(detail::own_type(value)), stream);
  array.assign(value);
  return array;
}

Array zeros(const Shape& shape, DType dtype, const Stream& stream) { return full(shape, 0, dtype, stream); }

Array ones(const Shape& shape, DType dtype, const Stream& stream) { return full(shape, 1, dtype, stream); }

Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype, const Stream& stream) {
  if (is_complex(start.held_as()) || is_complex(stop.held_as()) || is_complex(step.held_as()))
    throw TypeError("arange: complex numbers have no order to count in. Use linspace.");
  const double steps = count_steps(start, stop, step);
  if (std::isnan(steps) || steps >= 0x1p53) {
    throw ValueError(cat("arange: from ", start, " to ", stop, " in steps of ", step,
                         " is not a countable number of elements."));
  }
  const StreamScope scope(stream);
  const auto count = static_cast<std::int64_t>(std::max(steps, 0.0));
  const Array index = positions(detail::Internals::state(stream), {count});
  const bool whole = is_whole(start) && is_whole(stop) && is_whole(step);
  const bool high = start.held_as() == DType::uint64 || stop.held_as() == DType::uint64;
  // As in NumPy, numbers that neither int64 nor uint64 holds all of are float64.
  const bool is_negative = start.to_double() < 0 || stop.to_double() < -1;
  const DType own = !whole || (high && is_negative) ? DType::float64 : high ? DType::uint64 : DType::int64;
  const DType type = dtype.value_or(own);
  if (is_integer(type)) return integer_range(index, start, step, type);
  if (is_integer(own)) return astype(integer_range(index, start, step, own), type);
  const double scale = safe_scale(start.to_double(), stop.to_double());
  return astype(
      progression(index, start.to_double() * scale, count > 1 ? step.to_double() * scale : 0, scale), type);
}

Array linspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint, std::optional<DType> dtype,
               const Stream& stream) {
  const StreamScope scope(stream);
  const Array index = positions(detail::Internals::state(stream), {count});
  const std::int64_t steps = endpoint ? count - 1 : count;
  const bool is_beyond_doubles = std::max(std::abs(start.to_double()), std::abs(stop.to_double())) >= 0x1p53;
  if (dtype && is_integer(*dtype) && is_whole(start) && is_whole(stop) && is_beyond_doubles &&
      steps < INT32_MAX) {
    const Array values = interpolated_integers(index, exact_integer(start), exact_integer(stop),
                                               std::max<std::int64_t>(steps, 1));
    return astype(values, *dtype);
  }
  Array values = interpolated(index, start.to_double(), stop.to_double(), steps);
  if (is_complex(start.held_as()) || is_complex(stop.held_as()))
    values = values + interpolated(index, start.imag(), stop.imag(), steps) * Scalar::complex(0, 1);
  if (endpoint && steps > 0) values = where(index == steps, stop, values);
  const DType type = dtype.value_or(values.dtype());
  detail::check_cast(values.dtype(), type);
  return astype(is_integer(type) ? floor(values) : values, type);
}

}  // namespace cutwater
