#include "base/operands.hpp"

#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

[[noreturn]] void refuse(std::string_view operation, nb::handle object, std::string_view remedy = "") {
  throw TypeError(
      cat(operation, ": an operand must be an Array or a number, got ", describe(object), '.', remedy));
}

}  // namespace

std::optional<Operand> find_unusual_operand(std::string_view operation, nb::handle object, DType beside) {
  if (const std::optional<Scalar> number = find_number_for(object, beside)) return Operand(*number);
  // Left to Python, `==` would call these unequal, and `*` would repeat a list.
  if (is_host_array(object) || PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    refuse(operation, object, " Upload it with cutwater.asarray.");
  }
  if (is_numpy_scalar(object)) refuse(operation, object);
  return {};
}

Operand expect_operand(std::string_view operation, nb::handle object, DType beside) {
  const std::optional<Operand> operand = find_operand(operation, object.ptr(), beside);
  if (!operand) refuse(operation, object);
  return *operand;
}

Operand expect_operand(Op op, std::string_view operation, nb::handle object, DType beside) {
  const std::optional<Operand> operand = find_operand(op, operation, object.ptr(), beside);
  if (!operand) refuse(operation, object);
  return *operand;
}

Scalar expect_number(nb::handle object, DType dtype) {
  const std::optional<Scalar> number = find_number_for(object, dtype);
  return number ? *number : from_python<Scalar>(object);
}

std::int64_t expect_integer(std::string_view what, nb::handle object) {
  if (const std::optional<std::int64_t> value = find_integer(object)) return *value;
  throw TypeError(cat(what, " must be an integer, got ", describe(object), '.'));
}

}  // namespace cutwater::python
