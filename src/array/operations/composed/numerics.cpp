#include "cutwater/numerics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "array/operations/conversion.hpp"
#include "array/operations/questions.hpp"
#include "array/operations/type_rules.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::as_type;
using detail::holds_everywhere;

namespace {

/// No double has a digit this far from the point.
constexpr std::int64_t most_decimals = 400;

/// In the type that the mathematical functions give.
Array scaled(const Array& array, double factor) {
  const Operand operands[] = {array};
  const DType dtype = detail::signature_of(Op::sqrt, operands).result;
  return as_type(as_type(array, detail::accumulator_for(dtype)) * factor, dtype);
}

/// To the nearest multiple of ten to the power `digits`, without leaving the integers.
Array round_integers(const Array& array, std::int64_t digits) {
  const DType wide = array.dtype() == DType::uint64 ? DType::uint64 : DType::int64;
  // No other multiple of a greater power fits.
  if (digits > (wide == DType::uint64 ? 19 : 18)) return array * 0;
  std::uint64_t unit = 1;
  for (; digits != 0; --digits) unit *= 10;
  const Array values = as_type(array, wide);
  const Array units = floor_divide(values, unit);
  // One more for an odd count takes a half to the even neighbour.
  const Array goes_up = values - units * unit + (units & 1) > unit / 2;
  return as_type((units + goes_up) * unit, array.dtype());
}

}  // namespace

Array isclose(const Array& a, const Array& b, const Tolerance& tolerance) {
  const Array reference = as_type(b, detail::inexact_type(b.dtype()));
  const Array near = abs(a - reference) <= tolerance.absolute + tolerance.relative * abs(reference);
  const Array close = (near & isfinite(reference)) | (a == reference);
  return tolerance.equal_nan ? close | (isnan(a) & isnan(b)) : close;
}

bool allclose(const Array& a, const Array& b, const Tolerance& tolerance) {
  return holds_everywhere(isclose(a, b, tolerance));
}

bool array_equal(const Array& a, const Array& b, bool equal_nan) {
  return a.shape() == b.shape() && holds_everywhere(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b);
}

Array round(const Array& array, std::int64_t decimals) {
  if (decimals == 0 || (decimals > 0 && !is_inexact(array.dtype()))) return round(array);
  decimals = std::clamp<std::int64_t>(decimals, -most_decimals, most_decimals);
  if (is_integer(array.dtype())) return round_integers(array, -decimals);
  const DType dtype = detail::inexact_type(array.dtype());
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  if (power > finfo(dtype).max && real_type(dtype) != DType::float64)
    return astype(round(astype(array, promote_types(dtype, DType::float64)), decimals), array.dtype());
  if (decimals < 0) {
    if (std::isinf(power)) return where(isfinite(array), array * 0, array);
    return astype(round(array / power) * power, array.dtype());
  }
  // A number that overflows when it is scaled has no digits that far down.
  const Array shifted = array * power;
  return where(isfinite(shifted), round(shifted) / power, array);
}

Array nan_to_num(const Array& array, const Substitutes& substitutes) {
  if (is_floating(array.dtype())) {
    const FloatInfo limits = finfo(array.dtype());
    const Array above = where(array == INFINITY, substitutes.positive_infinity.value_or(limits.max), array);
    const Array below = where(array == -INFINITY, substitutes.negative_infinity.value_or(limits.min), above);
    return where(isnan(array), substitutes.nan, below);
  }
  Array result = copy(array);
  if (is_complex(array.dtype())) {
    real_view(result).assign(nan_to_num(real(array), substitutes));
    imag_view(result).assign(nan_to_num(imag(array), substitutes));
  }
  return result;
}

Array angle(const Array& array) { return atan2(imag(array), real(array)); }

Array deg2rad(const Array& array) { return scaled(array, std::numbers::pi / 180); }

Array rad2deg(const Array& array) { return scaled(array, 180 / std::numbers::pi); }

}  // namespace cutwater
