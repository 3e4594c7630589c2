#include "base/bindings.hpp"
#include "base/huge_integers.hpp"
#include "base/numpy.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

bool is_number(nb::handle object) {
  return PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()) || PyComplex_Check(object.ptr()) ||
         is_numpy_scalar(object);
}

DType result_type(const nb::args& items) {
  std::optional<DType> result;
  for (const nb::handle item : items) {
    if (is_number(item)) continue;
    const DType dtype = is_array(item) ? array_in(item).dtype() : from_python<DType>(item);
    result = promote_types(result.value_or(dtype), dtype);
  }
  for (const nb::handle item : items) {
    if (!is_number(item)) continue;
    const Scalar number = is_huge_integer(item) ? 0 : from_python<Scalar>(item);  // Only its kind counts.
    result = promote_types(result.value_or(DType::bool_), number);
  }
  if (!result) throw ValueError("result_type: give at least one array, dtype or number.");
  return *result;
}

}  // namespace

void bind_types(nb::module_& module) {
  module.attr("max_rank") = max_rank;
  module.def(
      "dtype", [](DType dtype) { return dtype; }, "dtype"_a.none());
  module.def("result_type", result_type);
}

}  // namespace cutwater::python
