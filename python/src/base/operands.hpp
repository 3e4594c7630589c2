#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/conversions.hpp"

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

/// The type that a number among a function's operands meets: the first inexact array's, else the last
/// array's.
inline DType type_beside(std::span<PyObject* const> operands) {
  DType beside = DType::bool_;
  for (PyObject* object : operands) {
    if (is_array(object) && !is_inexact(beside)) beside = array_in(object).dtype();
  }
  return beside;
}

/// Throws TypeError where `find_operand` is empty.
Operand expect_operand(std::string_view operation, nb::handle object, DType beside);

/// Throws TypeError where `find_integer` is empty. `what` is such as "eye: `k`".
std::int64_t expect_integer(std::string_view what, nb::handle object);

/// A sequence of any length, which a Shape is not. Throws TypeError for anything else.
std::vector<std::int64_t> expect_integers(std::string_view what, nb::handle object);

}  // namespace cutwater::python
