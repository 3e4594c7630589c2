#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "cutwater/array.hpp"

// Operands broadcast and promote as the Array API standard says, and as NumPy 2 does where it is silent.

namespace cutwater {

enum class Op : std::uint8_t {
#define CUTWATER_OPERATION(name, arity, rule, domain) name,
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
};

struct OpInfo {
  Op op;
  std::string_view name;  ///< Followed by a NUL.
  std::size_t arity;
};

/// Every operation, in the order of `Op`.
std::span<const OpInfo> operations();

/// A deferred result. If no operand is an array, it is a 0-d array on the current device.
Array apply(Op op, std::span<const Operand> operands);

/// `target = op(target, operand)`. Throws TypeError if that would turn reals into integers, signed integers
/// into unsigned ones, or numbers into bools.
void apply_in_place(Op op, const Array& target, const Operand& operand);

DType promote_types(DType a, DType b);

/// The type that an array of `dtype` and the number promote to.
DType promote_types(DType dtype, const Scalar& number);

/// Limits each element to the bounds that are given. A floating array keeps its type. Any other promotes with
/// its bounds, so that none loses a fraction or wraps.
Array clip(const Array& array, const std::optional<Operand>& min, const std::optional<Operand>& max);

namespace detail {

/// Plain numbers do not match, so `pow(2.0, 3)` is still the standard library's.
template <std::size_t arity, class... Ts>
concept OperandsOf = sizeof...(Ts) == arity && (std::constructible_from<Operand, const Ts&> && ...) &&
                     (std::same_as<Ts, Array> || ...);

template <class... Ts>
Array apply_to(Op op, const Ts&... operands) {
  const Operand list[] = {operands...};
  return cutwater::apply(op, list);
}

}  // namespace detail

#define CUTWATER_OPERATION(name, arity, rule, domain)                           \
  template <class... Ts>                                                        \
  requires detail::OperandsOf<arity, Ts...> Array name(const Ts&... operands) { \
    return detail::apply_to(Op::name, operands...);                             \
  }
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION

#define CUTWATER_OPERATOR(symbol, name)                                                \
  template <class A, class B>                                                          \
  requires detail::OperandsOf<2, A, B> Array operator symbol(const A& a, const B& b) { \
    return detail::apply_to(Op::name, a, b);                                           \
  }

#define CUTWATER_OPERATORS(symbol, in_place_symbol, name)                          \
  CUTWATER_OPERATOR(symbol, name)                                                  \
  inline const Array& operator in_place_symbol(const Array& a, const Operand& b) { \
    apply_in_place(Op::name, a, b);                                                \
    return a;                                                                      \
  }

CUTWATER_OPERATORS(+, +=, add)
CUTWATER_OPERATORS(-, -=, subtract)
CUTWATER_OPERATORS(*, *=, multiply)
CUTWATER_OPERATORS(/, /=, divide)
CUTWATER_OPERATORS(%, %=, remainder)
CUTWATER_OPERATORS(&, &=, bitwise_and)
CUTWATER_OPERATORS(|, |=, bitwise_or)
CUTWATER_OPERATORS(^, ^=, bitwise_xor)
CUTWATER_OPERATORS(<<, <<=, bitwise_left_shift)
CUTWATER_OPERATORS(>>, >>=, bitwise_right_shift)
CUTWATER_OPERATOR(==, equal)
CUTWATER_OPERATOR(!=, not_equal)
CUTWATER_OPERATOR(<, less)
CUTWATER_OPERATOR(<=, less_equal)
CUTWATER_OPERATOR(>, greater)
CUTWATER_OPERATOR(>=, greater_equal)

#undef CUTWATER_OPERATORS
#undef CUTWATER_OPERATOR

inline Array operator-(const Array& array) { return negative(array); }
inline Array operator+(const Array& array) { return positive(array); }
inline Array operator~(const Array& array) { return bitwise_invert(array); }

}  // namespace cutwater
