#include "cutwater/scalar.hpp"

#include <cmath>

#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

std::optional<std::uint64_t> integer_bits(std::uint64_t value, bool negative, DType dtype) {
  const int unused = 64 - 8 * static_cast<int>(size_of(dtype));
  const std::uint64_t mask = ~std::uint64_t{0} >> unused;
  const bool fits =
      is_signed_integer(dtype) ? (negative ? ~value : value) <= mask >> 1 : !negative && value <= mask;
  return fits ? std::optional(value & mask) : std::nullopt;
}

}  // namespace

Scalar Scalar::typed(DType dtype) const {
  Scalar result = from_element(element_as(*this, dtype), dtype);
  result.dtype_ = dtype;
  return result;
}

std::optional<std::uint64_t> Scalar::to_bits(DType dtype) const noexcept {
  if (is_complex(held_as_) || is_complex(dtype)) return std::nullopt;
  const double real = to_double();
  switch (dtype) {
    case DType::float64: return std::bit_cast<std::uint64_t>(real);
    case DType::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(real));
    case DType::float16: return Float16(real).bits;
    case DType::bfloat16: return BFloat16(real).bits;
    case DType::bool_: return real != 0 ? 1 : 0;
    default: break;
  }
  if (held_as_ != DType::float64) return integer_bits(bits_, real < 0, dtype);
  const double whole = std::trunc(real);
  if (std::isnan(whole) || whole < -0x1p63 || whole >= 0x1p64) return std::nullopt;
  if (whole < 0)
    return integer_bits(static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)), true, dtype);
  return integer_bits(static_cast<std::uint64_t>(whole), false, dtype);
}

Scalar Scalar::from_bits(std::uint64_t bits, DType dtype) noexcept {
  const int unused = 64 - 8 * static_cast<int>(size_of(dtype));
  switch (dtype) {
    case DType::float64: return std::bit_cast<double>(bits);
    case DType::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case DType::float16: return std::bit_cast<Float16>(static_cast<std::uint16_t>(bits));
    case DType::bfloat16: return std::bit_cast<BFloat16>(static_cast<std::uint16_t>(bits));
    case DType::bool_: return bits << unused != 0;
    default: break;
  }
  if (is_signed_integer(dtype)) return static_cast<std::int64_t>(bits << unused) >> unused;
  return bits << unused >> unused;
}

void append(std::string& text, const Scalar& number) {
  const DType held_as = number.held_as();
  if (is_complex(held_as)) {
    text += cat('(', number.to_double(), std::signbit(number.imag()) ? "" : "+", number.imag(), "j)");
    return;
  }
  const std::uint64_t bits = bits_as(number, held_as);
  switch (held_as) {
    case DType::bool_: text += bits != 0 ? "true" : "false"; break;
    case DType::int64: append(text, static_cast<std::int64_t>(bits)); break;
    case DType::uint64: append(text, bits); break;
    default: append(text, number.to_double());
  }
}

std::uint64_t bits_as(const Scalar& number, DType dtype) {
  if (const auto bits = number.to_bits(dtype)) return *bits;
  if (is_complex(number.held_as())) {
    throw TypeError(cat("The complex number ", number, " does not fit ", dtype,
                        ". Use a complex type, or its real part."));
  }
  throw OverflowError(
      cat("The number ", number, " does not fit ", dtype, ". Use a wider type, or another number."));
}

ElementBits element_as(const Scalar& number, DType dtype) {
  if (dtype == DType::bool_) return {number.to_double() != 0 || number.imag() != 0 ? 1U : 0U};
  if (!is_complex(dtype)) return {bits_as(number, dtype)};
  const std::uint64_t real = bits_as(number.to_double(), real_type(dtype));
  const std::uint64_t imag = bits_as(number.imag(), real_type(dtype));
  return dtype == DType::complex64 ? ElementBits{real | imag << 32} : ElementBits{real, imag};
}

Scalar from_element(const ElementBits& bits, DType dtype) noexcept {
  if (dtype == DType::complex128)
    return Scalar::complex(std::bit_cast<double>(bits[0]), std::bit_cast<double>(bits[1]));
  if (dtype != DType::complex64) return Scalar::from_bits(bits[0], dtype);
  const auto parts = std::bit_cast<std::array<float, 2>>(bits[0]);
  return Scalar::complex(parts[0], parts[1]);
}

}  // namespace cutwater
