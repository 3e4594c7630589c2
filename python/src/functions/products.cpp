#include "cutwater/products.hpp"

#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "base/output.hpp"
#include "core/text.hpp"
#include "cutwater/einsum.hpp"
#include "cutwater/elementwise.hpp"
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

nb::object matmul_with_out(const Array& a, const Array& b, nb::handle out) {
  if (out.is_none()) return nb::cast(in_call([&] { return matmul(a, b); }));
  const Array& target = expect_array(out);
  in_call([&] { matmul_into(target, a, b); });
  return nb::borrow(out);
}

nb::object dot_of_operands(nb::handle a, nb::handle b, nb::handle out) {
  if (is_array(a) && is_array(b)) return deliver("dot", out, [&] { return dot(array_in(a), array_in(b)); });
  const DType beside = expect_array(is_array(b) ? b : a).dtype();
  const Operand operands[] = {expect_operand("dot", a, beside), expect_operand("dot", b, beside)};
  return deliver("dot", out, [&] { return cutwater::apply(Op::multiply, operands); });
}

Array tensordot_over(const Array& a, const Array& b, nb::handle axes) {
  if (const std::optional<std::int64_t> count = find_integer(axes)) {
    return in_call([&] { return tensordot(a, b, *count); });
  }
  if (!(PyTuple_Check(axes.ptr()) || PyList_Check(axes.ptr())) || nb::len(axes) != 2) {
    throw TypeError(cat("tensordot: `axes` wants a count, or the axes of each array as a pair, got ",
                        describe(axes), '.'));
  }
  const auto axes_of_a = from_python<Axes>(nb::object(axes[0]));
  const auto axes_of_b = from_python<Axes>(nb::object(axes[1]));
  return in_call([&] { return tensordot(a, b, axes_of_a, axes_of_b); });
}

nb::object contract(std::string_view subscripts, const nb::args& operands, nb::handle out,
                    nb::handle /*optimize*/) {
  auto arrays = from_python<std::vector<Array>>(operands);
  if (arrays.empty()) return deliver("einsum", out, [&] { return einsum(subscripts, arrays); });
  return deliver_reduced("einsum", out, arrays[0], [&](const Array& first) {
    arrays[0] = first;  // The others promote with it.
    return einsum(subscripts, arrays);
  });
}

nb::object sum_diagonal(const Array& array, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
                        std::optional<DType> dtype, nb::handle out) {
  const auto of = [&](const Array& values) { return trace(values, offset, axis1, axis2, dtype); };
  return dtype ? deliver("trace", out, [&] { return of(array); }) : deliver_reduced("trace", out, array, of);
}

}  // namespace

void add_product_slots(Slots& slots) {
  slots.add(Py_nb_matrix_multiply, multiply_matrices);
  slots.add(Py_nb_inplace_matrix_multiply, multiply_matrices_in_place);
}

void bind_products(nb::module_& module) {
  const auto x1 = "x1"_a;
  const auto x2 = "x2"_a;
  module.def("matmul", matmul_with_out, x1, x2, "out"_a = nb::none(),
             "The product of matrices, or of stacks of them, which broadcast.\n\n"
             "A vector is a row on the left and a column on the right.");
  module.def("tensordot", tensordot_over, x1, x2, "axes"_a = 2,
             "Sums the products over the last `axes` axes of `x1` and the first of `x2`, or over two lists "
             "of axes.");
  module.def("vecdot", vecdot, x1, x2, nb::kw_only(), "axis"_a = -1, as_call,
             "The sum of `conj(x1) * x2` along an axis, deferred. The other axes broadcast.");
  module.def("dot", dot_of_operands, "x"_a, "b"_a, "out"_a = nb::none(),
             "Sums the products over the last axis of `x` and the last but one of `b`, or its only one.");
  module.def("outer", outer, x1, x2, as_call,
             "The product of each element of `x1` with each of `x2`, as a matrix.");
  module.def("einsum", contract, "subscripts"_a, "operands"_a, "out"_a = nb::none(),
             "optimize"_a.none() = false,
             "Sums products as NumPy's subscripts say, as in `einsum('bij,bjk->bik', a, b)`.\n\n"
             "Whatever `optimize` is, the arrays are taken in pairs, from the left.");
  module.def("trace", sum_diagonal, "x"_a, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1,
             "dtype"_a = nb::none(), "out"_a = nb::none(),
             "The sum along a diagonal of the matrices in two axes.");
  also_as_method(module, "dot");
  also_as_method(module, "trace");
}

}  // namespace cutwater::python
