#include "cutwater/dtype_info.hpp"

#include <cmath>

#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

FloatInfo finfo(DType dtype) {
  if (!is_inexact(dtype))
    throw TypeError(cat("finfo: ", dtype, " is not a floating or complex type. For integers, use iinfo."));
  const DType part = real_type(dtype);
  const int bits = 8 * static_cast<int>(size_of(part));
  const int exponent_bits = part == DType::float64 ? 11 : part == DType::float16 ? 5 : 8;
  const int fraction_bits = bits - 1 - exponent_bits;
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const double eps = std::ldexp(1.0, -fraction_bits);
  const double max = std::ldexp(2 - eps, bias);
  const double smallest_normal = std::ldexp(1.0, 1 - bias);
  return {part, bits, fraction_bits, eps, max, -max, smallest_normal, smallest_normal * eps};
}

IntegerInfo iinfo(DType dtype) {
  if (!is_integer(dtype))
    throw TypeError(cat("iinfo: ", dtype, " is not an integer type. For floating types, use finfo."));
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
  if (is_unsigned_integer(dtype)) return {dtype, bits, 0, ones};
  return {dtype, bits, -static_cast<std::int64_t>(ones >> 1) - 1, ones >> 1};
}

bool can_cast(DType from, DType to, Casting casting) {
  switch (casting) {
    case Casting::no: return from == to;
    case Casting::safe: return promote_types(from, to) == to;
    case Casting::same_kind: return detail::keeps_kind(from, to);
    case Casting::unsafe: break;
  }
  return true;
}

}  // namespace cutwater
