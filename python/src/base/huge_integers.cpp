#include "base/huge_integers.hpp"

#include <cmath>

#include "array/operations/type_rules.hpp"

namespace cutwater::python {

bool is_huge_integer(nb::handle object) { return PyLong_Check(object.ptr()) && !find_number(object); }

std::optional<Scalar> find_stand_in_to_compare(nb::handle object, DType beside) {
  if (is_inexact(beside) || !is_huge_integer(object)) return {};
  return object < nb::int_(0) ? -INFINITY : INFINITY;
}

std::optional<Scalar> find_stand_in(Op op, nb::handle object, DType beside) {
  using detail::TypeRule;
  if (is_inexact(beside) || !is_huge_integer(object)) return {};
  switch (detail::rule_of(op)) {
    case TypeRule::comparison: return find_stand_in_to_compare(object, beside);
    case TypeRule::quotient:
    case TypeRule::floating: return find_number_for(object, DType::float64);
    default: return {};
  }
}

}  // namespace cutwater::python
