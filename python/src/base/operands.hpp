#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/conversions.hpp"
#include "base/huge_integers.hpp"

namespace cutwater::python {

/// The operand for anything but an Array and a plain number. `beside` is the type of the array that it meets.
/// Throws TypeError, naming `operation`, for host data and numbers of other kinds; is empty for the rest.
std::optional<Operand> find_unusual_operand(std::string_view operation, nb::handle object, DType beside);

/// Refers to the object's Array, if it has one.
inline std::optional<Operand> find_operand(std::string_view operation, PyObject* object, DType beside) {
  if (is_array(object)) return Operand(array_in(object));
  if (const std::optional<Scalar> number = plain_number(object)) return Operand(*number);
  return find_unusual_operand(operation, object, beside);
}

/// As above, for an operand of `op`, which may take an integer of any size.
inline std::optional<Operand> find_operand(Op op, std::string_view operation, PyObject* object,
                                           DType beside) {
  if (is_array(object)) return Operand(array_in(object));
  if (const std::optional<Scalar> number = plain_number(object)) return Operand(*number);
  if (const std::optional<Scalar> number = find_stand_in(op, object, beside)) return Operand(*number);
  return find_unusual_operand(operation, object, beside);
}

/// The type that a number among a function's operands meets: that of the first inexact array or float, else
/// the last array's.
inline DType type_beside(std::span<PyObject* const> operands, DType beside = DType::bool_) {
  for (PyObject* object : operands) {
    if (is_inexact(beside)) break;
    if (is_array(object)) beside = array_in(object).dtype();
    if (PyFloat_CheckExact(object)) beside = DType::float64;
  }
  return beside;
}

/// Throws TypeError where `find_operand` is empty.
Operand expect_operand(std::string_view operation, nb::handle object, DType beside);
Operand expect_operand(Op op, std::string_view operation, nb::handle object, DType beside);

/// A number or a 0-d Array, for one that is to become a `dtype`. See `find_number_for`.
Scalar expect_number(nb::handle object, DType dtype);

/// Throws TypeError where `find_integer` is empty. `what` is such as "eye: `k`".
std::int64_t expect_integer(std::string_view what, nb::handle object);

}  // namespace cutwater::python
