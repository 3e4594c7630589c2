// The methods and properties of NumPy's arrays that are no function of the module.

#include "array/operations/questions.hpp"
#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/reductions.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {
namespace {

Array imaginary_parts(const Array& array) {
  if (is_complex(array.dtype())) return imag_view(array);
  // One zero stands for all, so a write, which could not reach the array, is refused.
  return array.size() == 0 ? imag(array) : broadcast_to(imag(as_strided(array, {}, {})), array.shape());
}

void fill(const Array& array, nb::handle value) {
  const Operand operand = expect_operand("fill", value, array.dtype());
  if (operand.array() != nullptr && operand.array()->ndim() != 0)
    throw ValueError("fill takes a single value. To copy an array, assign it: `x[...] = values`.");
  in_call([&] { array.assign(operand); });
}

template <Array (*part)(const Array&)>
void assign_part(const Array& array, nb::handle value) {
  const Operand operand = expect_operand("assignment", value, array.dtype());
  in_call([&] { part(array).assign(operand); });
}

template <Array (*get)(const Array&), Array (*target)(const Array&)>
void def_part(const char* name, const char* doc) {
  def_property(name, nb::cpp_function(get, as_call), doc, nb::cpp_function(assign_part<target>));
}

bool contains(const Array& array, nb::handle value) {
  const std::optional<Operand> operand = find_operand(Op::equal, "in", value.ptr(), array.dtype());
  return operand && in_call([&] { return detail::holds_anywhere(array == *operand); });
}

template <bool reflected>
nb::object divide_with_remainder(const Array& array, nb::handle other) {
  const std::optional<Operand> operand = find_operand("divmod", other.ptr(), array.dtype());
  if (!operand) return nb::not_implemented();
  const Operand operands[] = {reflected ? *operand : array, reflected ? array : *operand};
  const auto result = [&](Op op) {
    return nb::steal(new_array([&] { return cutwater::apply(op, operands); }));
  };
  return nb::make_tuple(result(Op::floor_divide), result(Op::remainder));
}

}  // namespace

void bind_methods(nb::module_& module) {
  def_part<real_view, real_view>("real", "A view of the real parts.");
  def_part<imaginary_parts, imag_view>(
      "imag", "A view of the imaginary parts. Of real numbers, zeros that cannot be written.");
  also_as_method(module, "round");
  also_as_method(module, "conj");
  nb::handle(array_type).attr("conjugate") = checked(PyInstanceMethod_New(module.attr("conj").ptr()));
  def_method("fill", fill, "value"_a, "Writes one value to every element.");
  def_method(
      "view",
      [](const Array& array, std::optional<DType> dtype) {
        return view_as(array, dtype.value_or(array.dtype()));
      },
      "dtype"_a = nb::none(), as_call,
      "A view of the same bytes as another type. One of another size changes the last axis's length.");
  def_method("__contains__", contains, nb::arg("value").none());
  def_method("__divmod__", divide_with_remainder<false>, nb::arg("other").none());
  def_method("__rdivmod__", divide_with_remainder<true>, nb::arg("other").none());
}

}  // namespace cutwater::python
