#include "runtime/launch/binding.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace cutwater::detail {
namespace {

using compiler::Parameter;
using Kind = Parameter::Kind;
using Bits = std::optional<std::uint64_t>;

bool takes_address(const Parameter& parameter) {
  return parameter.kind == Kind::pointer ||
         (parameter.bytes == 8 && (parameter.kind == Kind::integer || parameter.kind == Kind::untyped));
}

bool elements_suit(const Parameter& pointer, const Argument::View& view) {
  if (view.record_bytes != 0) {
    // A record may stand for a struct, a vector, an enum, a pointer or CUDA's own half, but not for a float.
    const bool is_real = (pointer.dtype == DType::float32 || pointer.dtype == DType::float64) &&
                         size_of(*pointer.dtype) == pointer.pointee_bytes;
    return view.record_bytes == pointer.pointee_bytes && !is_real;
  }
  if (!view.dtype || view.dtype == pointer.dtype) return true;
  if (is_complex(*view.dtype)) {  // Such as float2, or a struct of that size.
    const DType part = real_type(*view.dtype);
    return pointer.pointee_bytes == size_of(*view.dtype) && pointer.dtype.value_or(part) == part;
  }
  const bool holds_bytes = view.dtype == DType::uint8 || view.dtype == DType::int8;
  return holds_bytes && (!pointer.dtype || pointer.pointee_is_char);
}

bool is_whole(const Scalar& number) {
  return number.held_as() != DType::float64 || std::trunc(number.to_double()) == number.to_double();
}

Bits as_type(const Scalar& number, DType dtype) {
  if (is_integer(dtype)) return is_whole(number) ? number.to_bits(dtype) : std::nullopt;
  const double real = number.to_double();
  if (dtype == DType::bool_) return real == 0 || real == 1 ? number.to_bits(dtype) : std::nullopt;
  const Bits bits = number.to_bits(dtype);
  if (std::abs(real) <= 65504 || !std::isfinite(real)) return bits;  // Every floating type reaches that far.
  return bits && std::isfinite(Scalar::from_bits(*bits, dtype).to_double()) ? bits : std::nullopt;
}

/// An image does not say whether an integer is signed.
Bits as_integer(const Scalar& number, std::size_t bytes) {
  const bool negative = number.to_double() < 0;
  switch (bytes) {
    case 1: return as_type(number, negative ? DType::int8 : DType::uint8);
    case 2: return as_type(number, negative ? DType::int16 : DType::uint16);
    case 4: return as_type(number, negative ? DType::int32 : DType::uint32);
    case 8: return as_type(number, negative ? DType::int64 : DType::uint64);
    default: return std::nullopt;
  }
}

/// A real number's bits mean something only if the caller has chosen its type.
Bits as_its_own_type(const Scalar& number, std::size_t bytes) {
  const std::optional<DType> dtype = number.dtype();
  return dtype && size_of(*dtype) == bytes ? number.to_bits(*dtype) : std::nullopt;
}

void store(std::byte* slot, std::uint64_t bits, std::size_t bytes) {
  switch (bytes) {  // Constant sizes need no call.
    case 1: std::memcpy(slot, &bits, 1); break;
    case 2: std::memcpy(slot, &bits, 2); break;
    case 4: std::memcpy(slot, &bits, 4); break;
    default: std::memcpy(slot, &bits, 8);
  }
}

/// A short way for the commonest parameters, with numbers that surely fit. Returns whether it applied.
bool bind_common(DType dtype, const Scalar& number, std::byte* slot) {
  const double real = number.to_double();
  if (dtype == DType::float64) {
    store(slot, std::bit_cast<std::uint64_t>(real), 8);
  } else if (dtype == DType::float32 && std::abs(real) <= std::numeric_limits<float>::max()) {
    store(slot, std::bit_cast<std::uint32_t>(static_cast<float>(real)), 4);
  } else if (is_integer(dtype) && size_of(dtype) >= 4 && number.held_as() == DType::int64 && real >= 0 &&
             real < 0x1p31) {
    store(slot, static_cast<std::uint32_t>(real), size_of(dtype));
  } else {
    return false;
  }
  return true;
}

[[gnu::noinline]] Mismatch bind_number(const Parameter& parameter, const Scalar& number, std::byte* slot) {
  Bits bits;
  if (parameter.kind == Kind::number && parameter.dtype) {
    bits = as_type(number, *parameter.dtype);
  } else if (parameter.kind == Kind::integer) {
    bits = as_integer(number, parameter.bytes);
  } else if (parameter.kind == Kind::untyped) {
    bits = number.held_as() == DType::float64 ? as_its_own_type(number, parameter.bytes)
                                              : as_integer(number, parameter.bytes);
  } else {
    // In PTX that has no C++ types, a half is an array of two bytes.
    if (parameter.type == ".b8[2]") bits = as_its_own_type(number, parameter.bytes);
    if (!bits) return Mismatch::kind;
  }
  if (!bits) return Mismatch::value;
  store(slot, *bits, parameter.bytes);
  return Mismatch::none;
}

}  // namespace

[[gnu::hot]] Mismatch check_view(const Parameter& parameter, const Argument::View& view) noexcept {
  if (!takes_address(parameter)) return Mismatch::kind;
  if (!view.checked) return Mismatch::none;
  if (!view.dense) return Mismatch::density;
  if (parameter.pointee_bytes == 0) return Mismatch::none;
  if (view.dtype && view.dtype == parameter.dtype && size_of(*view.dtype) == parameter.pointee_bytes) {
    return Mismatch::none;
  }
  if (!elements_suit(parameter, view)) return Mismatch::element;
  return view.bytes % parameter.pointee_bytes == 0 ? Mismatch::none : Mismatch::length;
}

[[gnu::hot]] Mismatch bind_value(const Parameter& parameter, const Argument::Value& value,
                                 std::byte* slot) noexcept {
  if (const auto* number = std::get_if<Scalar>(&value)) [[likely]] {
    if (is_complex(number->held_as())) return Mismatch::kind;
    const bool common =
        parameter.kind == Kind::number && parameter.dtype && bind_common(*parameter.dtype, *number, slot);
    return common ? Mismatch::none : bind_number(parameter, *number, slot);
  }
  if (const auto* unchecked = std::get_if<Argument::Unchecked>(&value)) {
    if (unchecked->bytes.size() != parameter.bytes) return Mismatch::size;
    std::memcpy(slot, unchecked->bytes.data(), parameter.bytes);
    return Mismatch::none;
  }
  if (!std::holds_alternative<std::nullptr_t>(value) || !takes_address(parameter)) return Mismatch::kind;
  store(slot, 0, parameter.bytes);
  return Mismatch::none;
}

}  // namespace cutwater::detail
