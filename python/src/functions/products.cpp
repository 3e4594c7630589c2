#include "cutwater/products.hpp"

#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "cutwater/einsum.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

/// False for an object that may have an `@` of its own. Throws for a number or host data.
bool is_factor(PyObject* object) {
  if (is_array(object)) return true;
  if (!find_operand("matmul", object, DType::float64)) return false;
  throw ValueError("matmul: a number has no axis to multiply along. To scale by it, use `*`.");
}

PyObject* multiply_matrices(PyObject* left, PyObject* right) noexcept {
  return as_slot([&] {
    if (!is_factor(left) || !is_factor(right)) return Py_NewRef(Py_NotImplemented);
    return new_array([&] { return matmul(array_in(left), array_in(right)); });
  });
}

PyObject* multiply_matrices_in_place(PyObject* self, PyObject* right) noexcept {
  return as_slot([&] {
    if (!is_factor(right)) return Py_NewRef(Py_NotImplemented);
    in_call([&] { matmul_into(array_in(self), array_in(self), array_in(right)); });
    return Py_NewRef(self);
  });
}

Array contract(std::string_view subscripts, const std::vector<Array>& arrays) {
  return einsum(subscripts, arrays);
}

}  // namespace

void add_product_slots(Slots& slots) {
  slots.add(Py_nb_matrix_multiply, multiply_matrices);
  slots.add(Py_nb_inplace_matrix_multiply, multiply_matrices_in_place);
}

void bind_products(nb::module_& module) {
  const auto x1 = "x1"_a;
  const auto x2 = "x2"_a;
  module.def("matmul_into", matmul_into, "out"_a, x1, x2, as_call);
  module.def("tensordot", nb::overload_cast<const Array&, const Array&, const Axes&, const Axes&>(tensordot),
             x1, x2, "axes1"_a, "axes2"_a, as_call);
  module.def("vecdot", vecdot, x1, x2, "axis"_a, as_call);
  module.def("dot", dot, x1, x2, as_call);
  module.def("einsum", contract, "subscripts"_a, "operands"_a, as_call);
}

}  // namespace cutwater::python
