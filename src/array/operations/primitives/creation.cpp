#include "cutwater/creation.hpp"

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

/// `start` plus `index` times one of `steps` steps towards `stop`.
Array interpolated(const Array& index, double start, double stop, std::int64_t steps) {
  // The distance between two finite numbers may not be finite.
  if (std::isinf(stop - start) && std::isfinite(start) && std::isfinite(stop))
    return 2 * interpolated(index, start / 2, stop / 2, steps);
  return index * (steps > 0 ? (stop - start) / static_cast<double>(steps) : 0.0) + start;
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
  const bool whole =
      !is_floating(start.held_as()) && !is_floating(stop.held_as()) && !is_floating(step.held_as());
  double steps = (stop.to_double() - start.to_double()) / step.to_double();
  if (whole && step.to_double() != 0) {
    const __int128_t by = exact_integer(step);
    const __int128_t rounded_up = (exact_integer(stop) - exact_integer(start) + by - (by > 0 ? 1 : -1)) / by;
    steps = static_cast<double>(rounded_up);
  }
  if (step.to_double() == 0 || std::isnan(steps) || steps >= 0x1p53) {
    throw ValueError(cat("arange: from ", start, " to ", stop, " in steps of ", step,
                         " is not a countable number of elements."));
  }
  const StreamScope scope(stream);
  const auto count = static_cast<std::int64_t>(std::ceil(std::max(steps, 0.0)));
  const Array index = positions(detail::Internals::state(stream), {count});
  if (!whole) return astype(index * step.to_double() + start.to_double(), dtype.value_or(DType::float64));
  // Arithmetic wraps, so the low 64 bits serve for uint64 too.
  const bool high = start.held_as() == DType::uint64 || stop.held_as() == DType::uint64;
  const Array values = index * static_cast<std::int64_t>(exact_integer(step)) +
                       static_cast<std::int64_t>(exact_integer(start));
  return astype(high ? astype(values, DType::uint64) : values,
                dtype.value_or(high ? DType::uint64 : DType::int64));
}

Array linspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint, std::optional<DType> dtype,
               const Stream& stream) {
  const StreamScope scope(stream);
  const Array index = positions(detail::Internals::state(stream), {count});
  const std::int64_t steps = endpoint ? count - 1 : count;
  Array values = interpolated(index, start.to_double(), stop.to_double(), steps);
  if (is_complex(start.held_as()) || is_complex(stop.held_as()))
    values = values + interpolated(index, start.imag(), stop.imag(), steps) * Scalar::complex(0, 1);
  if (endpoint && steps > 0) values = where(index == steps, stop, values);
  const DType type = dtype.value_or(values.dtype());
  detail::check_cast(values.dtype(), type);
  return astype(is_integer(type) ? floor(values) : values, type);
}

}  // namespace cutwater
