#include "array/operations/type_rules.hpp"

#include <algorithm>
#include <optional>

#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

using detail::TypeRule;

enum class Domain { real, complex };

constexpr struct {
  TypeRule rule;
  Domain domain;
} rows[] = {
#define CUTWATER_OPERATION(name, arity, rule, domain) {TypeRule::rule, Domain::domain},
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
};

int kind_of(DType dtype) {
  return is_complex(dtype)          ? 4
         : is_floating(dtype)       ? 3
         : is_signed_integer(dtype) ? 2
         : is_integer(dtype)        ? 1
                                    : 0;
}

DType floating_for(DType dtype) {
  if (is_inexact(dtype)) return dtype;
  return size_of(dtype) == 1 ? DType::float16 : size_of(dtype) == 2 ? DType::float32 : DType::float64;
}

std::optional<DType> strong_type(const Operand& operand) {
  return operand.array() != nullptr ? operand.array()->dtype() : operand.number().dtype();
}

/// Integers become floating before they promote, so int8 with uint8 gives float16.
DType common_floating_type(std::span<const Operand> operands, DType common) {
  if (is_inexact(common)) return common;
  DType type = DType::bool_;
  for (const Operand& operand : operands)
    type = promote_types(type, floating_for(strong_type(operand).value_or(common)));
  return type;
}

/// Two integers that `common` cannot both hold are each widened within their own kind.
std::array<DType, 3> comparable_types(std::span<const Operand> operands, DType common) {
  std::array<DType, 3> widened{};
  bool held = is_integer(common);
  for (std::size_t i = 0; i < 2; ++i) {
    const DType own = strong_type(operands[i]).value_or(operands[i].number().held_as());
    if (is_inexact(own) || common == DType::bool_) return {common, common};
    widened[i] = own == DType::uint64 ? own : DType::int64;
    if (operands[i].array() == nullptr && !operands[i].number().to_bits(common)) held = false;
  }
  return held ? std::array<DType, 3>{common, common} : widened;
}

[[noreturn]] void refuse(Op op, DType dtype, std::string_view remedy) {
  throw TypeError(cat(operations()[static_cast<int>(op)].name, " does not take ", dtype, ". ", remedy));
}

}  // namespace

DType promote_types(DType a, DType b) {
  if (a == b || b == DType::bool_) return a;
  if (a == DType::bool_) return b;
  if (kind_of(a) < kind_of(b) || (kind_of(a) == kind_of(b) && size_of(a) < size_of(b))) std::swap(a, b);
  if (is_complex(a))
    return promote_types(real_type(a), real_type(b)) == DType::float64 ? DType::complex128 : a;
  if (is_floating(b) && size_of(a) == size_of(b)) return DType::float32;  // The two half types.
  if (kind_of(a) == kind_of(b) || size_of(a) > size_of(b)) return a;
  if (is_floating(a) || b == DType::uint64) return floating_for(b);
  return b == DType::uint8 ? DType::int16 : b == DType::uint16 ? DType::int32 : DType::int64;
}

DType promote_types(DType dtype, const Scalar& number) {
  if (const auto own = number.dtype()) return promote_types(dtype, *own);
  if (is_complex(number.held_as()) && is_floating(dtype)) return promote_types(dtype, DType::complex64);
  const bool raises_kind = dtype == DType::bool_ || (is_inexact(number.held_as()) && !is_inexact(dtype));
  return raises_kind ? number.held_as() : dtype;
}

TypeRule detail::rule_of(Op op) { return rows[static_cast<int>(op)].rule; }

DType detail::common_type(std::span<const Operand> operands) {
  DType common = DType::bool_;
  for (const Operand& operand : operands)
    common = promote_types(common, strong_type(operand).value_or(DType::bool_));
  for (const Operand& operand : operands) {
    if (!strong_type(operand)) common = promote_types(common, operand.number());
  }
  return common;
}

__int128_t detail::exact_integer(const Scalar& number) {
  if (number.held_as() == DType::uint64) return bits_as(number, DType::uint64);
  return static_cast<std::int64_t>(bits_as(number, DType::int64));
}

bool detail::keeps_kind(DType from, DType to) { return kind_of(from) <= kind_of(to); }

void detail::check_cast(DType from, DType to) {
  if (is_complex(from) && !is_complex(to) && to != DType::bool_) {
    throw TypeError(
        cat("Converting ", from, " to ", to, " would drop the imaginary part. Take real or abs first."));
  }
}

detail::Signature detail::signature_of(Op op, std::span<const Operand> operands) {
  const auto [rule, domain] = rows[static_cast<int>(op)];
  DType type = common_type(rule == TypeRule::selection ? operands.subspan(1) : operands);
  if (is_complex(type) && domain == Domain::real) refuse(op, type, "Take abs, real or imag first.");
  switch (rule) {
    case TypeRule::any: break;
    case TypeRule::numeric:
      if (type == DType::bool_) refuse(op, type, "Use a logical operation, or convert with astype.");
      break;
    case TypeRule::bitwise:
    case TypeRule::shift:
      if (is_floating(type)) refuse(op, type, "Convert the operands to one integer type with astype.");
      if (rule == TypeRule::bitwise) break;
      [[fallthrough]];
    case TypeRule::counting: type = type == DType::bool_ ? DType::int8 : type; break;
    case TypeRule::quotient: type = inexact_type(type); break;
    case TypeRule::floating: type = common_floating_type(operands, type); break;
    case TypeRule::comparison: return {comparable_types(operands, type), DType::bool_};
    case TypeRule::predicate: return {{type}, DType::bool_};
    case TypeRule::part: return {{type}, real_type(type)};
    case TypeRule::logical: return {{DType::bool_, DType::bool_}, DType::bool_};
    case TypeRule::selection: return {{DType::bool_, type, type}, type};
  }
  return {{type, type, type}, type};
}

}  // namespace cutwater
