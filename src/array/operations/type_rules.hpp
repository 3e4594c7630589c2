#pragma once

#include <array>
#include <span>

#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

/// The rules of operations.def. Each starts from the type that the operands promote to.
enum class TypeRule {
  any,         ///< That type.
  numeric,     ///< That type, which may not be bool.
  counting,    ///< That type, with bool taken as int8.
  quotient,    ///< That type, with bool and integers taken as float64.
  floating,    ///< That type, with bool and integers taken as the narrowest floating type that holds them.
  bitwise,     ///< That type, which may not be floating.
  shift,       ///< As `bitwise`, with bool taken as int8.
  comparison,  ///< Gives bool. Integers compare exactly, even where no type holds both.
  predicate,   ///< Gives bool.
  logical,     ///< Takes each operand as bool, and gives bool.
  part,        ///< That type, giving the type of its parts if it is complex.
  selection,   ///< Takes the first operand as bool, and promotes the others.
};

TypeRule rule_of(Op op);

struct Signature {
  std::array<DType, 3> operands;
  DType result;
};

/// What each operand is converted to, and the result's type. Throws TypeError.
Signature signature_of(Op op, std::span<const Operand> operands);

/// What the operands promote to. Arrays and typed numbers decide first; weak numbers can then only raise the
/// kind.
DType common_type(std::span<const Operand> operands);

/// The type that a number has when nothing else decides.
inline DType own_type(const Scalar& number) { return number.dtype().value_or(number.held_as()); }

/// The value of a number that is held as a bool or an integer.
__int128_t exact_integer(const Scalar& number);

/// float64 for bool and integers.
constexpr DType inexact_type(DType dtype) { return is_inexact(dtype) ? dtype : DType::float64; }

/// Half types accumulate in float.
constexpr DType accumulator_for(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

/// The default type of a sum or a product.
inline DType total_type(DType dtype) {
  return is_inexact(dtype) ? dtype : is_unsigned_integer(dtype) ? DType::uint64 : DType::int64;
}

/// Whether NumPy calls the conversion "same kind": never to a lower one of bool, unsigned, signed,
/// floating and complex.
bool keeps_kind(DType from, DType to);

/// Throws TypeError if the conversion would drop an imaginary part.
void check_cast(DType from, DType to);

}  // namespace cutwater::detail
