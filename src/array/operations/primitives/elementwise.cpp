#include "cutwater/elementwise.hpp"

#include "array/operations/conversion.hpp"
#include "array/operations/primitives/broadcast.hpp"
#include "array/operations/type_rules.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

using detail::Node;
using detail::Signature;

namespace {

std::string_view name_of(Op op) { return operations()[static_cast<int>(op)].name; }

/// The unary operation that a power with this exponent is, if any.
std::optional<Op> power_as_unary(const Scalar& exponent, DType dtype) {
  if (exponent.imag() != 0) return std::nullopt;
  const double value = exponent.to_double();
  if (value == 2) return Op::square;
  if (is_inexact(dtype))
    return value == 0.5  ? std::optional(Op::sqrt)
           : value == -1 ? std::optional(Op::reciprocal)
                         : std::nullopt;
  if (value < 0) {
    throw ValueError(
        cat("pow: integers cannot be raised to the negative power ", exponent, ". Use a floating type."));
  }
  return std::nullopt;
}

Array build(Op op, std::span<const Operand> operands, const Signature& signature) {
  return detail::Broadcast(name_of(op), operands)
      .defer(signature.operands, signature.result,
             [op](Node& node) { node.op = static_cast<std::uint8_t>(op); });
}

/// The `maximum` or the `minimum` of an array and a bound of `clip`. Integers stay integers.
Array limited(Op op, const Array& array, Operand bound) {
  const auto with = [&](const Array& values, const Operand& limit) {
    const Operand operands[] = {values, limit};
    return cutwater::apply(op, operands);
  };
  if (!is_integer(array.dtype())) return with(array, bound);
  // Where no integer type holds both, the bound takes the nearest value of the array's kind.
  const DType wide = array.dtype() == DType::uint64 ? DType::uint64 : DType::int64;
  if (const Array* limits = bound.array()) {
    if (!is_integer(limits->dtype()) || is_integer(promote_types(array.dtype(), limits->dtype())))
      return with(array, bound);
    return with(array,
                astype(wide == DType::uint64 ? maximum(*limits, 0) : minimum(*limits, INT64_MAX), wide));
  }
  const Scalar number = bound.number();
  if (!is_integer(number.held_as())) return with(array, bound);
  const bool mixes_kinds = !is_integer(promote_types(array.dtype(), number));
  Array values = mixes_kinds ? detail::as_type(array, wide) : array;
  if (mixes_kinds) bound = Scalar::from_bits(bits_as(number, number.held_as()), number.held_as());
  // A whole number beyond the type's range on the far side limits nothing.
  const bool beyond = !bound.number().dtype() && !number.to_bits(values.dtype());
  return beyond && (number.to_double() < 0) == (op == Op::maximum) ? values : with(values, bound);
}

}  // namespace

Array apply(Op op, std::span<const Operand> operands) {
  const auto number = static_cast<std::size_t>(op);
  if (number >= operations().size()) throw ValueError(cat("There is no operation number ", number, '.'));
  if (operands.size() != operations()[number].arity) {
    throw ValueError(
        cat(name_of(op), " takes ", operations()[number].arity, " operands, not ", operands.size(), '.'));
  }
  const Signature signature = detail::signature_of(op, operands);
  if (op == Op::pow && operands[1].array() == nullptr) {
    if (const auto unary = power_as_unary(operands[1].number(), signature.result)) {
      return build(*unary, operands.first(1), signature);
    }
  }
  return build(op, operands, signature);
}

void apply_in_place(Op op, const Array& target, const Operand& operand) {
  FuseScope scope;  // So that an exposed target needs no temporary either.
  {
    const detail::AtomicUpdate update(target, {&operand, 1});
    const Operand operands[] = {target, operand};
    const Array result = apply(op, operands);
    if (!detail::keeps_kind(result.dtype(), target.dtype())) {
      throw TypeError(cat(name_of(op), " gives ", result.dtype(), ", which cannot be written in place to ",
                          target.dtype(), ". Convert with astype, or make a new array."));
    }
    if (result.shape() != target.shape()) {
      throw ValueError(cat(name_of(op), " gives the shape ", result.shape(),
                           ", which cannot be written in place to ", target.shape(), ". Make a new array."));
    }
    target.assign(detail::as_type(result, target.dtype()));
  }
  scope.end();
}

Array clip(const Array& array, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  Array result = array;
  if (min) result = limited(Op::maximum, result, *min);
  if (max) result = limited(Op::minimum, result, *max);
  return astype(result, is_floating(array.dtype()) ? array.dtype() : result.dtype());
}

}  // namespace cutwater
